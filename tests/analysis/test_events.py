import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore import EmocoreError, Events, Failure, InputError, events
from tests.analysis.films import film, person, spelt


def told(found):
    return [(one.kind, one.id, one.time_s, one.previous, one.emotion) for one in found]


def test_people_arrive_change_and_leave_and_flicker_is_ignored():
    first, second = "hhhhhhshh  hhssssss??????", "  a   aaaaaa             "
    assert told(events(spelt(first, second))) == [
        ("arrived", 1, 0, None, "happy"),
        ("arrived", 2, 0.6, None, "angry"),
        ("changed", 1, 1.3, "happy", "sad"),
        ("left", 2, 1.2, "angry", None),
        ("changed", 1, 1.9, "sad", None),
        ("left", 1, 2.5, None, None),
    ]


def test_an_event_comes_with_the_first_frame_that_proves_it():
    maker = Events(hold_s=0.3, leave_s=0.2)
    kinds = {result.frame: event.kind for result in spelt("hhhhssss    ") for event in maker.add(result)}
    assert (kinds, maker.finish()) == ({3: "arrived", 7: "changed", 10: "left"}, [])


@pytest.mark.parametrize("letter", "hs ")
@pytest.mark.parametrize("stall_s", [0.9, 5])
def test_one_slow_frame_is_no_event(letter, stall_s):
    results = spelt(f"hhhhhh{letter}hhhhhh", times=[1000 + at / 10 + stall_s * (at > 6) for at in range(13)])
    assert [event.kind for event in events(results)] == ["arrived", "left"]


def test_tracks_with_one_name_are_one_person():
    arrived, left = events(film([[person(1 + at // 6, name="A")] for at in range(12)]))
    assert (arrived.name, arrived.id, left.name, left.id) == ("A", 1, "A", 2)


def test_everyone_leaves_with_their_input():
    photo = spelt("h", source="c.jpg")[0].model_copy(update={"time_s": None})
    records = [*spelt("h" * 6, source="a"), *spelt("ss", source="b"), Failure(source="b", error="broke"), photo]
    expected = [("arrived", "a"), ("left", "a"), ("arrived", "b"), ("left", "b")]
    assert [(event.kind, event.source) for event in events(records)] == expected


def test_a_lost_camera_is_raised_after_everyone_has_left_in_either_form():
    def camera():
        yield from spelt("h" * 6)
        raise InputError("camera:0", "it was unplugged.")

    async def awaited():
        for result in camera():
            yield result

    async def listen():
        async for event in events(awaited()):
            kinds.append(event.kind)

    kinds = []
    with pytest.raises(InputError, match="unplugged"):
        kinds.extend(event.kind for event in events(camera()))
    with pytest.raises(InputError, match="unplugged"):
        asyncio.run(listen())
    assert kinds == ["arrived", "left"] * 2


def test_a_wrong_time_is_refused_at_once():
    with pytest.raises(EmocoreError, match="hold_s"):
        events([], hold_s=-1)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("hsa? "), st.integers(1, 12)), min_size=1), st.sampled_from([0, 0.2, 0.5]))
def test_every_arrival_has_its_departure_and_changes_join_up(stretches, hold_s):
    found = list(events(spelt("".join(letter * count for letter, count in stretches)), hold_s=hold_s))
    assert re.fullmatch("(ac*l)*", "".join(event.kind[0] for event in found))
    assert [event.time_s for event in found] == sorted(event.time_s for event in found)
    assert [event.previous for event in found[1:]] == [event.emotion for event in found[:-1]]
