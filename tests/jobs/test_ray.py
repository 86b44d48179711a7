"""Where Ray's workers go, and a cluster of two nodes on loopback."""

import secrets
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from emocore.errors import UsageError
from emocore.jobs.executors import ray_workers
from emocore.jobs.worker import Setup

HEAD, WITH_A_GPU, WITH_FOUR = {"CPU": 8}, {"CPU": 32, "GPU": 1}, {"CPU": 6, "GPU": 4}
TWO_NODES = """
import sys
from emocore.jobs.executors import starting_on_loopback

with starting_on_loopback():
    from ray.cluster_utils import Cluster

    cluster, node = Cluster(), {"node_ip_address": "127.0.0.1", "include_dashboard": False}
    cluster.add_node(num_cpus=1, **node)
    second = cluster.add_node(num_cpus=1, **node)
print(cluster.address, second.all_processes["raylet"][0].process.pid, flush=True)
sys.stdin.read()
"""


def placed(nodes, device, on_gpu, wanted=None, threads=1):
    """The number of workers, each one's share of a GPU, and the device that it is told."""
    ray = Mock(nodes=lambda: [{"Alive": True, "Resources": one} for one in nodes] + [{"Alive": False}])
    new_worker, workers = ray_workers(
        ray, Setup({"threads": threads, "device": device}, [], None, Path()), wanted, on_gpu
    )
    new_worker()
    options = ray.remote.return_value.options
    return (
        workers,
        options.call_args.kwargs["num_gpus"],
        options.return_value.remote.call_args.args[0].settings["device"],
    )


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (([HEAD, WITH_A_GPU], "cpu", None), (2, 0.5, "auto")),  # the driver has no GPU itself
        (([HEAD], "cuda", None), (8, 0, "cpu")),  # only the driver has
        (([WITH_A_GPU, WITH_FOUR], "cuda:0", True), (8, 0.5, "cuda")),
        (([WITH_A_GPU], "cuda", True, 3), (3, 0.33, "cuda")),
        (([WITH_A_GPU], "cuda", True, 99), (32, 0.03, "cuda")),
        (([WITH_FOUR], "cuda", True, 4), (4, 1, "cuda")),
        (([HEAD, WITH_FOUR], "cpu", False, None, 5), (2, 0, "cpu")),
    ],
)
def test_workers_get_shares_of_the_gpus_and_choose_their_own_device(given, expected):
    assert placed(*given) == expected


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (([HEAD], "cuda", True), "no GPU"),
        (([WITH_FOUR], "cuda:2", True), "CUDA_VISIBLE_DEVICES"),
        (([HEAD, HEAD], "cpu", False, None, 9), "no 9 CPUs"),
    ],
)
def test_workers_that_have_no_place_are_refused(given, cause):
    with pytest.raises(UsageError, match=cause):
        placed(*given)


@pytest.fixture
def cluster(monkeypatch):
    """Its process, its address and the second node's raylet."""
    pytest.importorskip("ray")
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # or Ray would write one to the home folder
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], **pipes) as process:
        address, raylet = process.stdout.readline().split()
        yield psutil.Process(process.pid), address, psutil.Process(int(raylet))


def test_a_run_outlives_one_of_two_nodes(cluster, start, long_clip, long_clip_lines, tmp_path):
    owner, address, raylet = cluster
    process = start(*[long_clip] * 4, "--executor", "ray", "--ray-address", address, "-o", tmp_path / "out.jsonl")
    while not is_reading(raylet, long_clip):
        assert process.poll() is None, process.stderr.read()
    hosts, commands = set(), []
    for part in [psutil.Process(process.pid), owner, *owner.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            commands += part.cmdline()[:3]
            hosts |= {end.ip for one in part.net_connections() for end in (one.laddr, one.raddr) if end}
    for part in [raylet, *raylet.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            part.kill()
    messages = process.communicate()[1]
    assert hosts and all(ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)
    assert not any("dashboard.py" in word for word in commands)
    assert "long.mp4 is tried again" in messages and "Traceback" not in messages
    assert (tmp_path / "out.jsonl").read_bytes() == 4 * long_clip_lines


def is_reading(raylet, path):
    time.sleep(0.05)
    with suppress(psutil.NoSuchProcess):
        return any(one.path == str(path) for worker in raylet.children() for one in worker.open_files())
    return False
