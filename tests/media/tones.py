"""Videos whose sound tells the time, and a modality that reports what it hears."""

import av
import numpy as np

from emocore.hooks import Announcement
from emocore.media.sound import audio_frame
from emocore.plugin import Absent, Evidence, Measure, Modality

BEEP_S = (0.4, 0.8)
GREY = np.full((64, 64, 3), 128, np.uint8)


def beep(rate, seconds=1.2):
    """440 Hz at half of full scale, during `BEEP_S`."""
    times = np.arange(round(rate * seconds)) / rate
    return (0.5 * np.sin(2 * np.pi * 440 * times) * (times >= BEEP_S[0]) * (times < BEEP_S[1])).astype(np.float32)


def write_with_sound(path, samples, rate, codec="aac", pictures=(GREY,) * 30, layout="mono", start_s=0, **options):
    """25 pictures a second. The sound begins at `start_s`."""
    with av.open(path if hasattr(path, "write") else str(path), "w", **options) as container:
        height, width = pictures[0].shape[:2]
        video = container.add_stream("libx264", 25, {"preset": "veryfast", "g": "10"}, width=width, height=height)
        audio = container.add_stream(codec, rate=rate, layout=layout)
        for picture in pictures:
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")))
        frame = audio_frame(np.repeat(samples[:, None], 1 + (layout != "mono"), 1), rate)
        frame.pts = round(start_s * rate)
        container.mux([*video.encode(), *audio.encode(frame), *audio.encode()])
    return path


def loud_span(samples, rate, start_s=0.0):
    loud = np.flatnonzero(np.abs(samples) > 0.15)
    return start_s + loud[0] / rate, start_s + loud[-1] / rate


class Ear(Modality):
    needs = ("sound",)
    measures = (Measure("peak", "The loudest sample.", range=(0, 2), smoothed=False),)

    def predict(self, batch):
        sounds = [batch.cues["sound"][row.frame_position] for row in batch.rows]
        return [one if isinstance(one, Absent) else Evidence(values={"peak": abs(one.samples).max()}) for one in sounds]


EAR = [Announcement("ear", "modality", f"{__name__}:Ear", 1)]
