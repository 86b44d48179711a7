import av
import numpy as np
import pytest


@pytest.fixture(scope="session")
def picture(astronaut):
    return np.ascontiguousarray(astronaut[40:136, 160:288])


@pytest.fixture(scope="session")
def encode():
    """Writes arrays or frames, 25 a second. Keywords are attributes of the encoder; `prepare` gets the stream."""

    def write(path, images, codec="libx264", options=(), prepare=lambda _: None, **attributes):
        frames = [
            av.VideoFrame.from_ndarray(np.ascontiguousarray(one), "rgb24") if isinstance(one, np.ndarray) else one
            for one in images
        ]
        with av.open(str(path), "w") as container:
            quality = {"crf": "8"} if codec.startswith("lib") else {}
            size = {"width": frames[0].width, "height": frames[0].height}
            stream = container.add_stream(codec, rate=25, options=quality | dict(options), **size)
            for name, value in {"thread_count": 1, **attributes}.items():
                setattr(stream.codec_context, name, value)
            prepare(stream)
            for frame in [*frames, None]:
                container.mux(stream.encode(frame))
        return path

    return write
