import os
import signal
import tracemalloc
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import ip_address
from itertools import islice

import psutil
import pytest

from emocore import Failure, Result
from emocore.errors import EmocoreError
from emocore.jobs.progress import Progress
from emocore.jobs.scheduling import ATTEMPTS, LostError, Scheduler
from emocore.jobs.worker import Chunk
from emocore.media.inputs import Input


def workers_of(process, mark):
    return [child for child in psutil.Process(process.pid).children(recursive=True) if mark in str(child.cmdline())]


def test_workers_write_what_one_process_would_even_if_they_are_killed(
    run, start, media, long_clip, long_clip_lines, tmp_path, wait_for_lines
):
    output = tmp_path / "out.jsonl"
    process = start(long_clip, media, "--workers", 2, "-o", output, "--annotate", tmp_path / "drawn")
    wait_for_lines(process, output, 5)
    for worker in workers_of(process, "spawn_main"):
        worker.kill()
    messages = process.communicate()[1]
    assert "long.mp4 is tried again" in messages and "Traceback" not in messages
    assert output.read_bytes() == long_clip_lines + run(media).stdout_bytes
    assert [path.name for path in (tmp_path / "drawn").glob("long*")] == ["long.mp4"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_a_stopped_run(start, long_clip, tmp_path, wait_for_lines, stop):
    process = start(long_clip, long_clip, "--workers", 2, "-o", tmp_path / "out.csv")
    wait_for_lines(process, tmp_path / "out.csv", 2)
    assert len(workers_of(process, "spawn_main")) == 2
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # a terminal sends Ctrl-C to them all
    assert "Traceback" not in process.communicate(timeout=60)[1]  # the workers hold this pipe too


def test_workers_resume_and_draw(run, media, tmp_path):
    output = tmp_path / "out.csv"
    run(media, "-o", output)
    whole = output.read_bytes()
    output.write_bytes(whole[: len(whole) // 3])
    run(media, "-o", output, "--resume", "--workers", 2, "--annotate", tmp_path / "drawn")
    assert output.read_bytes() == whole
    assert sorted(path.name for path in (tmp_path / "drawn").iterdir()) == ["a.mp4", "c.png", "d.mp4"]


def test_ray_stays_on_loopback_and_replaces_a_lost_worker(
    run, start, media, long_clip, long_clip_lines, tmp_path, wait_for_lines, monkeypatch
):
    pytest.importorskip("ray")
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    output = tmp_path / "out.jsonl"
    process = start(long_clip, media, "--executor", "ray", "--workers", 2, "-o", output)
    wait_for_lines(process, output, 5)
    for worker in workers_of(process, "ray::Worker"):
        worker.kill()
    hosts, commands = set(), []
    for part in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            commands += part.cmdline()[:3]
            hosts |= {end.ip for one in part.net_connections() for end in (one.laddr, one.raddr) if end}
    messages = process.communicate()[1]
    assert hosts and all(ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)
    assert any("raylet" in word for word in commands) and not any("dashboard.py" in word for word in commands)
    assert "long.mp4 is tried again" in messages and "Traceback" not in messages
    assert output.read_bytes() == long_clip_lines + run(media).stdout_bytes


class StandIn:
    """Gives an input called "3" three records, and dies on "poison" after one."""

    def __init__(self, log):
        self._log = log

    def call(self, method, *arguments):
        future = Future()
        future.set_result((method, *arguments))
        return future

    def result(self, future):
        method, *arguments = future.result()
        if method == "start":
            return None
        if method == "begin":
            self._source, self._frame = arguments[0].source, 0
            self._log.append(self._source)
        elif self._source == "poison":
            raise LostError
        record = Result(source=self._source, frame=self._frame, time_s=0, width=1, height=1, people=[])
        self._frame += 1
        return Chunk(f"{record.model_dump_json()}\n".encode(), 0, str(self._frame) == self._source)

    def close(self):
        pass


def scheduled(names, hire, folder):
    return (
        record
        for batch in Scheduler(hire, 2, folder, Progress()).batches([*map(Input.named, names)])
        for record in batch
    )


def test_an_input_that_kills_its_workers_fails_alone(tmp_path):
    log = []
    records = list(scheduled(["poison", "2"], lambda: StandIn(log), tmp_path))
    assert [(one.source, type(one)) for one in records] == [("poison", Result), ("poison", Failure)] + [
        ("2", Result)
    ] * 2
    assert log.count("poison") == ATTEMPTS


def test_workers_that_cannot_start_end_the_run(tmp_path):
    class Stillborn(StandIn):
        def result(self, future):
            raise LostError

    with pytest.raises(EmocoreError, match="keeps dying"):
        list(scheduled(["1"], lambda: Stillborn([]), tmp_path))


def test_records_come_at_once_and_those_that_wait_are_not_in_memory(tmp_path):
    log, count = [], 6000
    records = scheduled([str(count), str(count - 1), *["1"] * 100], lambda: StandIn(log), tmp_path)
    assert next(records).frame == 0 and len(log) <= 2
    tracemalloc.start()
    try:
        assert [record.frame for record in islice(records, count - 1)][-1] == count - 1
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < count * 50 and len(log) <= 16  # a record has over 100 bytes
    assert sum(1 for _ in records) == count - 1 + 100
