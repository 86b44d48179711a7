import numpy as np
import pytest
from PIL import Image

from emocore import Person, Result
from emocore.drawing import draw
from emocore.drawing.tags import Lettering, Tag, colours
from emocore.errors import UsageError
from emocore.labels import EMOTIONS, GROUP_LABELS

HAPPY = colours(["happy"])["happy"]


def result_with(people, width=640, height=480):
    return Result(source="x", frame=0, time_s=None, width=width, height=height, people=people)


def smiling(box, **more):
    return Person(id=1, box=box, emotion="happy", scores={"happy": 0.9, "sad": 0.1}, **more)


def tag_height(picture, above):
    return (picture[:above] == HAPPY).all(-1).any(1).sum()


def test_it_draws_on_a_copy_and_leaves_the_face_visible(astronaut, face_pipeline):
    result = face_pipeline(astronaut)
    drawn = draw(astronaut, result)
    left, top, right, bottom = map(round, result.people[0].face_box)
    face = np.s_[top + 5 : bottom - 5, left + 5 : right - 5]
    assert (drawn[face] == astronaut[face]).all()
    assert (drawn == HAPPY).all(-1).sum() > 500
    assert (draw(Image.fromarray(astronaut), result) == drawn).all()


@pytest.mark.parametrize("side", [48, 400, 4000])
def test_labels_are_legible_at_any_size(side):
    box = (0.1 * side, 0.5 * side, 0.6 * side, 0.9 * side)
    drawn = draw(np.zeros((side, side, 3), np.uint8), result_with([smiling(box)], side, side))
    assert len(drawn) == (288 if side == 48 else side)
    assert max(14, len(drawn) / 50) <= tag_height(drawn, len(drawn) // 2) <= len(drawn) / 12


def test_only_bones_with_both_ends_are_drawn():
    joints = [None] * 17
    joints[5], joints[6], joints[10] = (100, 200), (300, 200), (300, 400)
    drawn = draw(np.zeros((480, 640, 3), np.uint8), result_with([smiling((50, 50, 400, 450), skeleton=joints)]))
    assert tuple(drawn[200, 200]) == HAPPY
    assert not drawn[250:430, 100:380].any()


def test_tags_in_a_crowd_shorten_and_do_not_overlap():
    canvas = np.zeros((200, 640, 3), np.uint8)
    lettering = Lettering(canvas, 12, [])
    tags = [Tag((30 * n, 60, 30 * n + 40, 140), [f"{n} surprise 99%", str(n)], (200, 200, n)) for n in range(20)]
    written = [lettering.place(tag) for tag in tags]
    assert written[0] == "0 surprise 99%"
    for tag, text in zip(tags, written, strict=True):
        alone = np.zeros_like(canvas)
        Lettering(alone, 12, []).place(Tag(tag.box, [text], tag.colour))
        assert (canvas == tag.colour).all(-1).sum() >= 0.9 * (alone == tag.colour).all(-1).sum()


def test_a_users_labels_get_colours_of_their_own():
    assert len(set(colours(["happy", "müde", "wach", "sad", "bored"]).values())) == 5


def test_the_result_of_another_picture_is_refused():
    with pytest.raises(UsageError, match="640x480"):
        draw(np.zeros((480, 200, 3), np.uint8), result_with([]))


def test_no_two_labels_of_a_legend_share_a_colour():
    for labels in (EMOTIONS, [f"own {number}" for number in range(40)]):
        palette = colours(GROUP_LABELS) | colours(labels)
        assert len(set(palette.values())) == len(palette)


def test_a_tag_gives_the_chance_of_one_of_several_labels():
    blank, box = np.zeros((480, 640, 3), np.uint8), (50, 50, 400, 450)
    tagged = Person(
        id=1, box=box, emotion="happy", scores={"happy": 0.5, "sad": 0.5}, values={"happy": 0.9, "sad": 0.9}
    )
    assert (draw(blank, result_with([tagged])) == draw(blank, result_with([smiling(box)]))).all()


@pytest.mark.parametrize(("across", "down"), [(3, 2), (12, 5)])
def test_no_line_or_tag_buries_a_face(across, down):
    corners = [(20 + 46 * column, 40 + 50 * row) for row in range(down) for column in range(across)]
    people = [
        smiling(
            (x - 15, y - 5, x + 55, y + 200),
            face_box=(x, y, x + 36, y + 36),
            skeleton=[(x + 7 * (at % 5), y + 9 * at) for at in range(17)],
        ).model_copy(update={"id": number})
        for number, (x, y) in enumerate(corners, 1)
    ]
    drawn = draw(np.zeros((480, 640, 3), np.uint8), result_with(people))
    assert max(drawn[y + 4 : y + 32, x + 4 : x + 32].any(-1).mean() for x, y in corners) < 0.1
    assert all((drawn[y - 7 : y + 3, x + 18] > 100).any() for x, y in corners)  # each is still marked
