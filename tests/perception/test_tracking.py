import numpy as np
import pytest

from emocore import Pipeline
from emocore.plugin import Figure, Frame
from emocore_plugins.perception.identities import Identities

RED, BLUE = (200, 30, 30), (30, 30, 200)


def ids_by_colour(frames, rate=10):
    """Each frame lists (left edge, colour of clothes)."""
    identities, seen = Identities(lost_s=3, seat_s=60), {}
    for index, people in enumerate(frames):
        image = np.full((200, 640, 3), 128, np.uint8)
        for left, colour in people:
            image[20:180, left : left + 60] = colour
        figures = [Figure(0, np.array([left, 20.0, left + 60, 180])) for left, _ in people]
        tracked = identities.assign(figures, Frame(image, "clip"), index / rate, shot=0)
        for (_, colour), figure in zip(people, tracked, strict=True):
            seen.setdefault(colour, set()).add(figure.id)
    return seen


def test_ids_hold_through_a_crossing():
    frames = [[(20 + 12 * at, RED)] * (abs(at - 20) > 2) + [(500 - 12 * at, BLUE)] for at in range(40)]
    assert ids_by_colour(frames) == {RED: {1}, BLUE: {2}}


def test_a_walker_who_turns_while_hidden_is_known_again():
    frames = [[(100 + 10 * at, RED)] for at in range(10)] + [[]] * 15 + [[(100 - 10 * at, RED)] for at in range(5)]
    assert ids_by_colour(frames) == {RED: {1}}


def test_a_seat_is_kept_for_its_own_person_only():
    away = [[(100, RED)]] * 150 + [[]] * 100
    assert ids_by_colour([*away, [(105, RED)]]) == {RED: {1}}
    assert ids_by_colour([*away, [(105, BLUE)]]) == {RED: {1}, BLUE: {2}}


def test_someone_who_faces_away_keeps_their_id_across_a_cut_and_gives_it_to_nobody(astronaut, no_people):
    def ids(shots):
        identities, box = Identities(lost_s=3, seat_s=60), np.array([100.0, 220, 300, 400])
        pictures = [astronaut] * 8 + [astronaut // 2] * 8 + [no_people] * 4
        return [
            identities.assign([Figure(0, box)], Frame(image, "clip"), at / 10, shot)[0].id
            for at, (image, shot) in enumerate(zip(pictures, shots, strict=True))
        ]

    assert ids([0] * 8 + [1] * 8 + [2] * 4) == ids([0] * 20) == [1] * 16 + [2] * 4


def test_ids_hold_at_a_frame_every_ten_seconds():
    assert ids_by_colour([[(100, RED), (400, BLUE)]] * 5, rate=0.1) == {RED: {1}, BLUE: {2}}


@pytest.mark.parametrize("modalities", ["face", "face,posture"])
def test_a_person_is_followed_while_the_rest_of_the_picture_changes(astronaut, modalities):
    def shot(backdrop, shifts):
        frames = np.full((len(shifts), 256, 400, 3), backdrop, np.uint8)
        for frame, shift in zip(frames, shifts, strict=True):
            frame[:, shift : shift + 190] = astronaut[::2, :380:2]
        return list(frames)

    with Pipeline(modalities, device="cpu") as pipeline:
        results = list(pipeline.stream(shot((30, 90, 200), range(0, 40, 4)) + shot((220, 200, 40), [36, 36])))
    assert [[person.id for person in result.people] for result in results] == [[1]] * 12
    assert results[6].people[0].box[2] - results[0].people[0].box[2] == pytest.approx(24, abs=4)


def test_a_change_of_light_is_no_cut(face_pipeline, astronaut):
    frames = [astronaut] * 2 + [astronaut // 2] * 2
    assert {person.id for result in face_pipeline.stream(frames) for person in result.people} == {1}
