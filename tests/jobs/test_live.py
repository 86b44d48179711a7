import base64
import shutil
import signal
import socket
import ssl
import subprocess
import threading
import time
import traceback
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice, pairwise

import av
import cv2
import pytest

from benchmarks.camera_server import CameraServer, serving
from emocore import InputError
from emocore.media.inputs import public_name
from emocore.outputs.reading import read_records

SECRET = "s3cr3t"


def with_password(url):
    return url.replace("://", f"://robot:{SECRET}@")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def accounted_for(results):
    return sum(result.dropped + 1 for result in results) == results[-1].frame + 1


class Files(SimpleHTTPRequestHandler):
    """Cannot send part of a file. `?endless` leaves out the length, and `?private` wants a password."""

    def send_head(self):
        expected = f"Basic {base64.b64encode(f'robot:{SECRET}'.encode()).decode()}"
        if self.path.endswith("?private") and self.headers["Authorization"] != expected:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            return self.end_headers()
        return super().send_head()

    def send_header(self, keyword, value):
        if not (keyword == "Content-Length" and self.path.endswith("?endless")):
            super().send_header(keyword, value)

    def log_message(self, *_):
        pass


def file_server(folder):
    return ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("camera:0", "camera:0"),
        ("rtsp://cam:554/live?channel=1&subtype=0", "rtsp://cam:554/live?channel=1&subtype=0"),
        ("https://host/@name/clip.mp4", "https://host/@name/clip.mp4"),
        ("rtsp://admin:s3cr3t@cam/live", "rtsp://cam/live"),
        ("rtsp://s3cr3t@cam/live", "rtsp://cam/live"),
        ("rtsp://admin:s3/cr@3t@cam/live", "rtsp://cam/live"),
        ("rtsp://admin:s3?cr3t@cam/live", "rtsp://***"),
        ("http://cam/video?user=admin&pwd=s3cr3t&fps=5", "http://cam/video?user=***&pwd=***&fps=5"),
        ("http://cam:81/video?pwd=s3@cr3t", "http://***"),
        ("http://cam/video?s3cr3t", "http://cam/video?***"),
        ("rtsp://cam/user=admin_password=s3cr3t_channel=1", "rtsp://cam/user=***"),
    ],
)
def test_public_names_hold_no_secret(typed, shown):
    assert public_name(typed) == shown


def test_a_slow_reader_gets_the_newest_frame_and_the_count_of_the_rest(face_pipeline, room):
    server, results = CameraServer([room(1)], rate=50), []
    with serving(server) as url, closing(face_pipeline.stream(url)) as stream:
        for _ in range(4):
            results.append(next(stream))
            sent = len(server.sent_at)
            while len(server.sent_at) < sent + 20:
                time.sleep(0.02)
    assert all(
        later.frame >= earlier.frame + 10 and later.time_s > earlier.time_s for earlier, later in pairwise(results)
    )
    assert accounted_for(results) and results[-1].people[0].emotion == "happy"


def test_it_reconnects_and_gives_up_at_last(face_pipeline, room, caplog):
    server, results = CameraServer([room(1)], rate=50, per_connection=20, connections=2), []
    with serving(server) as url, pytest.raises(InputError, match="not back in 1 s") as raised:
        for result in face_pipeline.stream(with_password(url), reconnect_s=1):
            results.append(result)
    assert results[-1].frame == 39 and accounted_for(results)
    assert all(later.time_s > earlier.time_s for earlier, later in pairwise(results))
    assert "Reconnecting" in caplog.text and SECRET not in caplog.text + "".join(
        traceback.format_exception(raised.value)
    )


@pytest.mark.parametrize(("name", "stop"), [("out.csv", signal.SIGINT), ("out.parquet", signal.SIGTERM)])
def test_a_signal_is_the_normal_end(start, room, tmp_path, wait_for_lines, name, stop):
    with serving(CameraServer([room(1)], rate=25)) as url:
        process = start(f"{with_password(url)}/?token={SECRET}", "-o", tmp_path / name)
        wait_for_lines(process, tmp_path / name.replace(".parquet", ".parquet.journal"), 4)
        process.send_signal(stop)
        messages = process.communicate()[1]
    records = list(read_records(tmp_path / name))
    assert process.returncode == 0 and f"{len(records)} frames analysed" in messages and "dropped" in messages
    assert {record.source for record in records} == {f"{url}/?token=***"} and accounted_for(records)
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, f"{name}.meta.json"]
    assert SECRET not in messages + (tmp_path / f"{name}.meta.json").read_text()


@pytest.mark.parametrize("scheme", ["rtsp", "http", "gopher"])
def test_an_address_that_does_not_answer_fails_at_once(run, caplog, scheme):
    outcome = run(f"{scheme}://robot:{SECRET}@127.0.0.1:{free_port()}/live")
    assert outcome.exit_code == 1 and "error" in outcome.stdout and SECRET not in outcome.output + caplog.text


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mp4?private", "clip.ts", "clip.mkv", "clip.mkv?endless"])
def test_a_recording_behind_a_url_is_read_once_and_whole(face_pipeline, room, write_video, tmp_path, name):
    clip = write_video(tmp_path / name.partition("?")[0], [room(1), room(0, 1)] * 6)
    with serving(file_server(tmp_path)) as url:
        remote = [
            result.model_dump(exclude={"source"}) for result in face_pipeline.stream(with_password(f"{url}/{name}"))
        ]
    assert remote == [result.model_dump(exclude={"source"}) for result in face_pipeline.stream(clip)]


@pytest.mark.parametrize("query", ["", "?endless"])
def test_a_recording_that_breaks_off_says_so_without_the_password(face_pipeline, room, write_video, tmp_path, query):
    clip = write_video(tmp_path / "clip.mkv", [room(number % 3) for number in range(20)], rate=5)
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    with serving(file_server(tmp_path)) as url, pytest.raises(InputError, match="breaks off") as raised:
        list(face_pipeline.stream(with_password(f"{url}/clip.mkv{query}")))
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_a_large_mp4_with_its_index_last_needs_no_seeking_server(face_pipeline, no_people, write_video, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", [no_people, no_people[::-1], no_people[:, ::-1]] * 2)
    assert clip.stat().st_size > 2**18
    with serving(file_server(tmp_path)) as url:
        assert [result.frame for result in face_pipeline.stream(f"{url}/clip.mp4")] == list(range(6))


def test_a_recording_that_passes_for_live_neither_loops_nor_hides_its_losses(
    face_pipeline, room, write_video, tmp_path
):
    write_video(tmp_path / "clip.ts", [room(1)] * 100, rate=5)
    frames = []
    with serving(file_server(tmp_path)) as url, pytest.raises(InputError, match="frames were dropped") as raised:
        for result in islice(face_pipeline.stream(f"{url}/clip.ts?endless"), 101):
            frames.append(result.frame)
            time.sleep(0.1)
    assert frames[-1] == 99 and f" {100 - len(frames)} frames" in str(raised.value)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_checks_the_certificate(face_pipeline, media, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*request.split(), *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), file_server(media)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with serving(server):
        url = f"https://localhost:{server.server_port}/d.mp4"
        with pytest.raises(InputError, match="cannot be opened"):
            next(face_pipeline.stream(url))
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert len(list(face_pipeline.stream(url))) == 4
        # A folder of authorities and no file, as on Ubuntu 22.04.
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
        name = subprocess.check_output(["openssl", "x509", "-hash", "-noout", "-in", certificate], text=True)
        certificate.rename(tmp_path / f"{name.strip()}.0")
        assert len(list(face_pipeline.stream(url))) == 4


def test_a_camera_is_opened_on_the_main_thread_gives_rgb_and_is_released(face_pipeline, room, monkeypatch):
    released = threading.Event()

    class Webcam:
        def __init__(self, number):
            assert threading.current_thread() is threading.main_thread()
            self.isOpened, self.release = lambda: number == 1, released.set

        def read(self):
            time.sleep(0.02)
            return True, room(1)[..., ::-1].copy()

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    with closing(face_pipeline.analyse(["camera:1"])) as outcomes:
        analysis = next(outcomes)
    assert (analysis.batch.frames[0].image == room(1)).all() and analysis.results[0].source == "camera:1"
    assert released.wait(10)
    with pytest.raises(InputError, match="plugged in"):
        next(face_pipeline.stream("camera:2"))


@contextmanager
def rtsp_camera(folder, port, picture):
    """MediaMTX on loopback, fed with H.264 at 25 frames/s."""
    off = "".join(f"{service}: false\n" for service in ("rtmp", "hls", "webrtc", "srt"))
    (folder / "server.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n{off}paths: {{live: {{}}}}\n"
    )
    stop = threading.Event()

    def publish():
        url = f"rtsp://127.0.0.1:{port}/live"
        with suppress(av.FFmpegError), av.open(url, "w", "rtsp", options={"rtsp_transport": "tcp"}) as container:
            stream = container.add_stream("libx264", 25, {"preset": "ultrafast", "tune": "zerolatency", "g": "10"})
            stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            while not stop.wait(0.04):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))

    with subprocess.Popen(["mediamtx", "server.yml"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if "listener opened" in line)
            threading.Thread(target=publish, daemon=True).start()
            next(line for line in server.stdout if "is publishing" in line)
            yield
        finally:
            server.kill()
            stop.set()


@pytest.mark.skipif(not shutil.which("mediamtx"), reason="needs the mediamtx server")
def test_rtsp_survives_a_restart_of_its_server(face_pipeline, room, tmp_path):
    port, results = free_port(), []
    with closing(face_pipeline.stream(f"rtsp://127.0.0.1:{port}/live")) as stream:
        for seat in (0, 2):
            with rtsp_camera(tmp_path, port, room(seat)):
                while sum(one.people[0].box[0] // 96 == seat for one in results if one.people) < 5:
                    results.append(next(stream))
    assert accounted_for(results) and all(later.time_s > earlier.time_s for earlier, later in pairwise(results))
