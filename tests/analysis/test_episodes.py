from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.analysis.episodes import Episodes
from emocore.results.record import Anomaly
from tests.analysis.films import MEASURES, film, person, spans_of, spelt


def episodes(results, tier):
    maker = Episodes(MEASURES)
    found = [one for span in spans_of(results) for one in maker.add(span)] + maker.finish()
    found = sorted((one for one in found if one.tier == tier), key=lambda one: one.start_s)
    return [(one.what, round(one.start_s, 3), round(one.end_s, 3)) for one in found]


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("hhhhhhsshhhh", [("happy", 0, 1.2)]),
        ("hhhhhhssssss", [("happy", 0, 0.6), ("sad", 0.6, 1.2)]),
        ("hhhhhhsssaaaaaa", [("happy", 0, 0.9), ("angry", 0.9, 1.5)]),
        ("hhhhhhssshssshss", [("happy", 0, 0.6), ("sad", 0.6, 1.6)]),
        ("hhhhhh    hh", [("happy", 0, 1.2)]),
        ("hhhhhh    ssssss", [("happy", 0, 0.6), ("sad", 1, 1.6)]),
        ("hhhhhh          hhhhh", [("happy", 0, 0.6), ("happy", 1.6, 2.1)]),
        ("hhhhhh?x?x?x", [("happy", 0, 0.6), ("unclear", 0.6, 1.2)]),
        ("  hhh       ", []),
        ("hhs", [("happy", 0, 0.3)]),
    ],
    ids=["flicker", "change", "flicker, then change", "change with flicker", "hidden", "hidden, then changed", "away",
         "unread", "false detection", "short video"],
)  # fmt: skip
def test_emotions_are_debounced_and_count_from_their_start(letters, expected):
    assert episodes(spelt(letters), "emotion") == expected


def test_gaps_are_exact_and_say_why():
    times = [at / 10 + 30 * (at >= 9) for at in range(12)]
    assert episodes(spelt(" h?xx  hhhh ", times=times), "gap") == [
        ("evidence too weak", 0.2, 0.3),
        ("face turned away", 0.3, 0.5),
        ("not in view", 0.5, 0.7),
        ("the video has no frames", 0.9, 30.9),
    ]


def test_someone_with_a_name_is_missed_before_and_after():
    results = film([[], [person(1, name="A")], [person(2, name="A")], []])
    assert episodes(results, "gap") == [("not in view", 0, 0.1), ("not in view", 0.3, 0.4)]


def test_states_are_bridged_and_events_are_not():
    results = film([[person(1, humming=int(bit), click=int(bit))] for bit in "1000111011000"])
    assert episodes(results, "mouth_humming") == [("humming", 0.4, 1)]
    assert episodes(results, "mouth_click") == [("click", 0, 0.1), ("click", 0.4, 0.7), ("click", 0.8, 1)]


def test_an_anomaly_is_joined_across_a_pause_and_keeps_its_peak():
    results = spelt("h" * 14)
    for at, score in ((1, 0.6), (4, 0.9), (12, 0.7)):
        results[at].people[0].anomaly = Anomaly(flagged=True, score=score, modalities=["face", "posture"])
    assert episodes(results, "anomaly") == [("face, posture", 0.1, 0.5), ("face, posture", 1.2, 1.3)]
    maker = Episodes()
    (first,) = [one for span in spans_of(results) for one in maker.add(span) if one.tier == "anomaly"]
    assert (first.score, first.peak[0].frame) == (0.9, 4)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("hsa?x "), st.integers(1, 12)), min_size=1, max_size=10))
def test_a_tier_never_overlaps_itself_and_gaps_cover_all_that_has_no_emotion(stretches):
    letters = "".join(letter * count for letter, count in stretches)
    for tier in ("emotion", "gap"):
        found = episodes(spelt(letters), tier)
        assert all(start < end for _, start, end in found)
        assert all(one[2] <= later[1] for one, later in pairwise(found))
    if len(letters) > 1:
        without = sum(letter in "?x " for letter in letters.strip())
        assert sum(end - start for _, start, end in found) == pytest.approx(without / 10)
