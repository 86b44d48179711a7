import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.plugin import Absent, Batch, Figure, Frame, Row
from emocore_plugins.gait.features import periodogram
from emocore_plugins.gait.window import SLOTS, PoseWindows

IMAGE = np.zeros((1, 1, 3), np.uint8)


def windows_of(*batches):
    """Each batch is a list of (track, time, pose)."""
    provider = PoseWindows(PoseWindows.Options(), None)
    memory, windows = provider.new_memory(), []
    for batch in batches:
        rows = [Row(Frame(IMAGE, "test", 0, time_s), 0, Figure(track, np.zeros(4))) for track, time_s, _ in batch]
        windows += provider.provide(Batch([], rows, {"pose": [pose for *_, pose in batch]}), memory)["pose_window"]
    return windows


def measured(window):
    return window.times_s[~np.isnan(window.times_s)].tolist()


@pytest.mark.parametrize(("rate", "poses"), [(7, 21), (10, SLOTS), (60, SLOTS)])
def test_a_window_holds_three_seconds_at_any_frame_rate(walker, rate, poses):
    times = (np.arange(5 * rate) / rate).tolist()
    window = windows_of([(1, time_s, walker()(time_s)) for time_s in times])[-1]
    assert len(measured(window)) == pytest.approx(poses, abs=1)
    assert set(measured(window)) <= set(times) and 2.8 < np.ptp(measured(window)) < 3


def test_a_held_pose_counts_once_and_at_the_time_it_was_measured(walker):
    pose = walker()(0.0)
    assert measured(windows_of([(1, time_s, pose) for time_s in (0.0, 0.2, 0.4)])[-1]) == [0.0]


def test_a_short_gap_is_bridged_and_a_long_one_is_not(walker):
    lost = Absent("no pose found")
    first, bridged, gone = windows_of([(1, 0.0, walker()(0.0)), (1, 0.3, lost), (1, 0.9, lost)])
    assert bridged is first and gone == lost


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 3), st.floats(0.01, 2)), min_size=1, max_size=25), st.integers(0, 25))
def test_tracks_stay_apart_however_the_stream_is_cut(walker, steps, cut):
    times = np.cumsum([step for _, step in steps]).tolist()
    rows = [(track, time_s, walker()(time_s)) for (track, _), time_s in zip(steps, times, strict=True)]
    for (track, now, _), whole, parted in zip(rows, windows_of(rows), windows_of(rows[:cut], rows[cut:]), strict=True):
        assert measured(whole) == measured(parted)
        assert set(measured(whole)) <= {time_s for own, time_s, _ in rows if own == track and now - 3.1 < time_s <= now}


def test_the_periodogram_finds_a_wave_among_uneven_samples_with_gaps():
    times_s = np.sort(np.random.default_rng(0).uniform(-3, 0, 20))
    signal = 5 + 2 * np.sin(2 * np.pi * 0.9 * times_s + 1)
    signal[[3, 4, 11]] = np.nan
    explained, variance = periodogram(times_s[None], signal[None, None], np.array([0.45, 0.9, 1.8]))
    assert variance.item() == pytest.approx(np.nanvar(signal))
    assert (explained[0, 0] / variance.item() > 0.9).tolist() == [False, True, False]
