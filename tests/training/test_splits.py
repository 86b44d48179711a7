import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.datasets.examples import Example
from emocore.datasets.splits import contents_of, folds_of, groups_of, leaks


def test_copies_and_subjects_stay_together_and_leaks_are_found(astronaut, no_people, save):
    examples = [
        Example(save("a.png", astronaut), split="train"),
        Example(save("smaller.jpg", cv2.resize(astronaut, (300, 300), interpolation=cv2.INTER_AREA)), split="test"),
        Example(save("b.png", no_people), subject="bo", split="val"),
        Example(save("c.png", no_people[::-1]), subject="bo", split="test"),
        Example(save("d.png", astronaut[::-1]), split="test"),
    ]
    groups = groups_of(examples, contents_of(examples, None, False))
    assert groups.tolist() == [0, 0, 1, 1, 2]
    assert leaks(examples, groups).tolist() == [False, True, False, True, False]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2)), min_size=1, max_size=30))
def test_no_group_spans_two_folds_and_no_class_is_in_only_one(rows):
    groups, classes = np.transpose(rows)
    folds = folds_of(groups, classes, 0)
    if folds is not None:
        assert all(len(set(folds[groups == one])) == 1 for one in set(groups))
        assert all(len(set(folds[classes == one])) > 1 for one in set(classes))


def test_two_examples_of_each_class_are_enough():
    assert folds_of(np.arange(6), np.array([0, 0, 1, 1, 2, 2]), 0) is not None
