"""Which pictures get embedded, and when. A stand-in network records them; test_context.py runs the real one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.plugin import Absent, Batch, Figure, Frame, Row
from emocore_plugins.context.embeddings import Backgrounds, Crops, Scenes
from emocore_plugins.shared.siglip import WIDTH

BOX = np.array([20.0, 10, 60, 80])


class Recorder:
    def __init__(self):
        self.pictures = []

    def network(self, spec):
        def run(cuts):
            pictures = np.stack([cut.pixels() for cut in cuts])
            self.pictures += list(pictures)
            return [pictures.reshape(len(pictures), WIDTH, -1).mean(-1) + 1]

        return run


class Stream:
    def __init__(self, kind, **options):
        self.seen = Recorder()
        self.provider = kind(kind.Options(**options), self.seen)
        self.memory = self.provider.new_memory()

    def cue(self, frames, figures=None, shots=None):
        figures = [Figure(1, BOX)] if figures is None else figures
        rows = [Row(frame, at, figure) for at, frame in enumerate(frames) for figure in figures]
        batch = Batch(frames, rows, {"shot": shots or [0] * len(frames)})
        return self.provider.provide(batch, self.memory)[self.provider.gives[0]]


def frame(grey=100, time_s=None, **fields):
    return Frame(np.full((90, 120, 3), grey, np.uint8), "test", time_s=time_s, **fields)


def refreshes(values):
    return [at for at, value in enumerate(values) if at == 0 or value is not values[at - 1]]


@pytest.mark.parametrize("kind", [Scenes, Backgrounds, Crops])
class TestEveryCue:
    def test_a_still_video_is_embedded_once_a_period(self, kind):
        stream = Stream(kind, period_s=4)
        values = stream.cue([frame(time_s=at / 10) for at in range(100)])
        assert refreshes(values) == [0, 40, 80] and len(stream.seen.pictures) == 3

    def test_a_cut_refreshes_at_once(self, kind):
        values = Stream(kind).cue([frame(time_s=at / 10) for at in range(5)], shots=[0, 0, 1, 1, 2])
        assert refreshes(values) == [0, 2, 4]

    def test_a_change_refreshes_after_the_least_gap(self, kind):
        frames = [frame(100 if at < 5 else 200, at / 10) for at in range(50)]
        assert refreshes(Stream(kind, least_gap_s=2).cue(frames)) == [0, 20]

    def test_photos_never_share_an_embedding(self, kind):
        stream = Stream(kind)
        assert refreshes(stream.cue([frame(), frame()]) + stream.cue([frame()])) == [0, 1, 2]

    def test_a_face_crop_is_absent_and_costs_nothing(self, kind):
        stream = Stream(kind)
        assert stream.cue([frame(is_face_crop=True)]) == [Absent("the picture is only a face")]
        assert not stream.seen.pictures

    def test_values_are_unit_vectors_that_nobody_can_change(self, kind):
        (vector,) = Stream(kind).cue([frame()])
        assert vector.shape == (WIDTH,) and np.linalg.norm(vector) == pytest.approx(1) and not vector.flags.writeable


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.sampled_from([Scenes, Backgrounds, Crops]),
    st.lists(st.tuples(st.floats(0, 4), st.integers(0, 255), st.booleans()), min_size=1, max_size=10),
    st.integers(1, 4),
)
def test_the_batch_size_changes_nothing(kind, steps, size):
    gaps, greys, cuts = zip(*steps, strict=True)
    frames, shots = list(map(frame, greys, np.cumsum(gaps).tolist(), strict=True)), np.cumsum(cuts).tolist()
    whole, stream, parts = Stream(kind).cue(frames, shots=shots), Stream(kind), []
    for start in range(0, len(frames), size):
        parts += stream.cue(frames[start : start + size], shots=shots[start : start + size])
    assert refreshes(parts) == refreshes(whole) and np.array_equal(parts, whole)


def crowd(count):
    return [Figure(at, np.array([at, 0.0, at + 10, 40 + at])) for at in range(count)]


def test_only_the_largest_of_a_crowd_are_embedded():
    values = Stream(Crops).cue([frame()], crowd(10))
    assert values[:2] == [Absent("not among the 8 largest people")] * 2
    assert all(isinstance(value, np.ndarray) for value in values[2:])


def test_everyone_given_by_a_box_is_embedded():
    given_boxes = frame(boxes=np.array([figure.box for figure in crowd(10)]))
    assert all(isinstance(value, np.ndarray) for value in Stream(Crops).cue([given_boxes], crowd(10)))


def test_a_bare_face_or_a_speck_has_no_body_and_takes_no_place():
    figures = [Figure(1, BOX * 1.1, has_body=False), Figure(2, BOX), Figure(3, BOX / 10)]
    face, body, speck = Stream(Crops, most_people=2).cue([frame()], figures)
    assert (face, speck) == (Absent("no body found"), Absent("person too small")) and isinstance(body, np.ndarray)


def test_a_frame_has_one_background_and_an_empty_one_has_none():
    stream = Stream(Backgrounds)
    assert stream.cue([frame()], []) == []
    assert refreshes(stream.cue([frame()], crowd(3))) == [0] and len(stream.seen.pictures) == 1


def test_the_background_keeps_nothing_of_the_people():
    stream, scene = Stream(Backgrounds), np.random.default_rng(0).integers(256, size=(90, 120, 3), dtype=np.uint8)
    repainted = scene.copy()
    repainted[10:80, 20:60] = 0
    stream.cue([Frame(scene, "test"), Frame(repainted, "test")])
    assert np.array_equal(*stream.seen.pictures) and stream.seen.pictures[0].std() > 20


def test_a_close_up_has_no_background():
    assert Stream(Backgrounds).cue([frame()], [Figure(1, np.array([2.0, 2, 118, 90]))]) == [
        Absent("people fill the picture")
    ]
