"""What one client may cost the others."""

import io
import select

import numpy as np
import pytest
from PIL import Image

from tests.server.stand_in import serving
from tests.server.test_api import begin_upload, eventually, post

OPENING = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'


def test_a_stalled_upload_loses_its_place(face_pipeline):
    with serving(face_pipeline, patience_s=0.1) as server, begin_upload(server.port)[0] as connection:
        assert connection.recv(4096).startswith(b"HTTP/1.1 408")


def test_a_trickle_is_a_stall_however_fast_it_began(face_pipeline):
    with serving(face_pipeline, patience_s=1) as server, begin_upload(server.port, 10**7)[0] as connection:
        connection.sendall(OPENING + bytes(2 * 10**6))

        def is_answered():
            return select.select([connection], [], [], 0)[0] or not connection.send(b"a")

        eventually(is_answered)
        assert connection.recv(4096).startswith(b"HTTP/1.1 408")


def test_a_slow_upload_gives_way_when_the_queue_is_full(face_pipeline, photo):
    with (
        serving(face_pipeline, queue=1, patience_s=600, busy_patience_s=0) as server,
        begin_upload(server.port)[0] as slowest,
        begin_upload(server.port)[0] as slow,
    ):
        assert post(server, photo).status_code == 200
        assert slowest.recv(4096).startswith(b"HTTP/1.1 408")
        assert not select.select([slow], [], [], 0)[0]


def test_a_small_file_of_many_pixels_is_refused_by_default(face_pipeline):
    Image.new("1", (10_000, 10_000)).save(encoded := io.BytesIO(), "PNG")
    with serving(face_pipeline) as server:
        answer = post(server, encoded.getvalue())
    assert answer.status_code == 400 and "10000x10000 is over the limit of 52 megapixels" in answer.json()["error"]


@pytest.mark.parametrize(("name", "side"), [("a.gif", 400), ("a.mp4", 400), ("a.mp4", 800), ("a.ts", 800)])
def test_the_pixel_limit_holds_for_frames(face_pipeline, write_video, tmp_path, name, side):
    frames = [np.full((side, side, 3), grey, np.uint8) for grey in (0, 99)]
    if name == "a.gif":
        Image.fromarray(frames[0]).save(tmp_path / name, save_all=True, append_images=[Image.fromarray(frames[1])])
    else:
        write_video(tmp_path / name, frames)
    with serving(face_pipeline, megapixels=0.1) as server:
        answer = post(server, (tmp_path / name).read_bytes())
    assert answer.status_code == 400 and "0.1 megapixels" in answer.json()["error"]
