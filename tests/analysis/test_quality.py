import pytest

from emocore.analysis.quality import Quality
from emocore.results.record import ModalityResult
from tests.analysis.films import film, person, spans_of, spelt


def quality_of(results, **options):
    quality = Quality(**options)
    for span in spans_of(results):
        quality.add(span)
    return quality.finish()


def test_a_good_recording_raises_no_concern_even_with_a_passer_by():
    found = quality_of(spelt("h" * 20, "s" * 18 + "x?", " " * 19 + "x", shot=0))
    assert (found.all_concerns, found.cuts_s, found.split_tracks, found.most_at_once) == ([], [], 0, 3)
    assert (found.duration_s, found.share_read, found.people[1].face_px) == pytest.approx((2, 0.95, 120))


def test_what_is_not_read_is_accounted_for():
    found = quality_of(spelt("hhhhxxx  h", times=[at / 10 + 9 * (at == 9) for at in range(10)]))
    assert found.people[1].share_read == pytest.approx(0.05)
    assert found.people[1].unread == pytest.approx(
        {"the video has no frames": 0.9, "face turned away": 0.03, "not in view": 0.02}
    )
    assert "no frames for 9.0 s" in found.concerns


def test_cuts_damage_and_split_tracks():
    results = spelt("hhhh    ", "ssssssss", "    hhhh")
    for at, result in enumerate(results):
        result.shot, result.damaged = [4, 4, 5, 5, 6, 6, 1, 1][at], at in (1, 2, 7) or None  # resumed at frame 6
    found = quality_of(results)
    assert (found.cuts_s, found.damaged_s, len(found.damaged)) == ([0.2, 0.4], pytest.approx(0.3), 2)
    assert found.concerns == ["damaged for 0.3 s", "2 cuts", "3 ids for at most 2 in view at once"]
    assert found.split_tracks == 1


def test_naming_mends_a_split_and_shows_who_is_missing():
    found = quality_of(film([[person(1, name="A")], [person(2, name="A")]]), names=["B", "A"])
    assert (found.all_concerns, found.split_tracks, found.people["A"].ids) == (["B: never in view"], 1, [1, 2])
    assert (found.cuts_s, found.share_read) == (None, 0)


def test_other_modalities_do_not_hide_a_lost_or_small_face():
    results = film([[person(1, box=(0, 0, 24, 30))] for _ in range(4)])
    for result in results[:2]:
        result.people[0].modalities["face"] = ModalityResult(absent="face too small")
    assert quality_of(results).all_concerns == [
        "id 1: face read 50% of the time in view (face too small)",
        "id 1: the face is only 30 px",
    ]


def test_an_empty_video():
    assert quality_of(film([[], []])).all_concerns == ["nobody was found"]
