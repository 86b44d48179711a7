import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.pipeline.session import Smoother
from emocore.plugin import Absent, Evidence, Figure, Frame, Held, Row, TrackMemory


def row(time_s, track=1):
    return Row(Frame(np.zeros((1, 1, 3), np.uint8), "clip", 0, time_s), 0, Figure(track, np.zeros(4)))


def held_times(rows, size):
    held, values = Held(0.1), []
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        values += held.values(part, lambda due, part=part: [part[at].frame.time_s for at in due])
    return values


def test_a_held_cue_refreshes_on_the_grid_and_for_every_photo():
    assert held_times([row(t) for t in (0, 0.04, 0.08, 0.12, 0.16, 0.2)], 6) == [0, 0, 0, 0.12, 0.12, 0.2]
    assert Held(0.1).values([row(None), row(None)], lambda due: due) == [0, 1]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 0.2), st.integers(1, 3)), min_size=1, max_size=30), st.integers(1, 9))
def test_the_batch_size_cannot_change_a_held_cue(steps, size):
    times = np.cumsum([step for step, _ in steps]).tolist()
    rows = [row(time_s, track) for time_s, (_, track) in zip(times, steps, strict=True)]
    assert held_times(rows, size) == held_times(rows, 1)


def test_tracks_are_forgotten():
    memory = TrackMemory(1.0)
    memory.put("old", 0.0, "value")
    assert memory.get("old", 0.9) == "value"
    memory.put("new", 5.0, "other")
    assert memory.get("old", 0.9) is None


def test_smoothing_hides_a_flicker_but_not_a_change():
    def tops(raw, time_constant_s):
        smoother = Smoother(time_constant_s)
        answers = [smoother.smoothed(row(at / 25), "face", Evidence(np.eye(2)[top])) for at, top in enumerate(raw)]
        return [int(answer.scores.argmax()) for answer in answers]

    raw = [0, 0, 1, 0, 0] + [1] * 6
    assert tops(raw, 0.25)[:5] == [0] * 5
    assert tops(raw, 0.25)[-1] == 1
    assert tops(raw, 0) == raw


def test_smoothing_invents_no_evidence():
    smoother = Smoother(0.25)
    smoother.smoothed(row(0.0), "face", Evidence(np.eye(2)[0]))
    assert smoother.smoothed(row(0.04), "face", Absent("hidden")) == Absent("hidden")
