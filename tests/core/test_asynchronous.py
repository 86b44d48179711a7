import asyncio
import threading

import numpy as np
import pytest

from emocore import InputError, Pipeline, events
from emocore.hooks import Announcement
from emocore.pipeline.asynchronous import in_thread
from emocore.plugin import Evidence, Modality


async def collected(items):
    return [item async for item in items]


def test_it_gives_what_stream_gives_from_a_file_or_from_async_frames(face_pipeline, astronaut, write_video, tmp_path):
    frames = [np.roll(astronaut[::2, ::2], at, axis=1) for at in range(3)]
    clip = write_video(tmp_path / "clip.mp4", frames)

    async def camera():
        for at, frame in enumerate(frames):
            await asyncio.sleep(0)
            yield frame, at / 2

    assert asyncio.run(collected(face_pipeline.astream(clip))) == list(face_pipeline.stream(clip))
    found = asyncio.run(collected(events(face_pipeline.astream(camera()))))
    assert [(event.kind, event.time_s, event.emotion) for event in found] == [
        ("arrived", 0, "happy"),
        ("left", 1.5, None),
    ]
    with pytest.raises(InputError, match="no such file"):
        asyncio.run(collected(face_pipeline.astream(tmp_path / "missing.mp4")))


class Ears(Modality):
    needs = ("sound",)

    def predict(self, batch):
        sounds = [batch.cues["sound"][row.frame_position] for row in batch.rows]
        return [Evidence(details={"samples": len(one.samples), "last": float(one.samples[-1])}) for one in sounds]


def test_the_sound_of_frames_that_are_passed_over_comes_with_the_next():
    buffer, picture = np.zeros(1600, np.int16), np.zeros((32, 32, 3), np.uint8)

    async def camera():
        for at in range(7):
            buffer[:] = 1024 * at
            yield picture, at / 10, buffer if at != 5 else [], 16000

    plugins = [Announcement("ears", "modality", f"{__name__}:Ears", 1)]
    with Pipeline("ears", plugins=plugins, face_crops=True, fps=10 / 3, device="cpu") as pipeline:
        heard = [one.people[0].modalities["ears"].details for one in asyncio.run(collected(pipeline.astream(camera())))]
    assert heard == [{"samples": 1600 * count, "last": at / 32} for count, at in ((1, 0), (3, 3), (2, 6))]


def test_the_loop_goes_on_while_a_frame_is_analysed_and_a_cancelled_stream_is_closed():
    began, released, made = threading.Event(), threading.Event(), []

    def slow():
        try:
            while True:
                began.set()
                released.wait()
                made.append("item")
                yield 1
        finally:
            made.append("closed")

    async def main():
        task = asyncio.create_task(collected(in_thread(slow())))
        await asyncio.to_thread(began.wait)
        task.cancel()
        released.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert made == ["item", "closed"]


def test_cancelling_ends_the_wait_for_a_frame_that_never_comes(face_pipeline):
    async def main():
        waiting, ended = asyncio.Event(), []

        async def camera():
            try:
                waiting.set()
                yield await asyncio.Future()
            finally:
                ended.append(True)

        task = asyncio.create_task(collected(face_pipeline.astream(camera())))
        await waiting.wait()
        task.cancel()
        await asyncio.wait([task])
        return ended

    assert asyncio.run(main()) == [True]
