import numpy as np
import pytest

from emocore_plugins.shared.retouching import covered, on_backdrop, waist_up

FACE = np.array([[170.0, 60, 280, 180]])


@pytest.mark.parametrize("seed", range(8))
def test_a_cover_leaves_no_detail_of_the_face_and_spares_the_body(astronaut, seed):
    hidden = covered(astronaut, FACE, np.random.default_rng(seed))
    assert np.abs(np.diff(hidden[85:155, 195:255].astype(int), axis=0)).max() <= 3
    assert np.array_equal(hidden[230:], astronaut[230:])


@pytest.mark.parametrize("seed", range(8))
def test_nothing_of_the_old_backdrop_remains(astronaut, no_people, seed):
    mask = np.zeros(astronaut.shape[:2], bool)
    mask[:, :250] = True
    elsewhere = np.where(mask[..., None], astronaut, 255 - astronaut)
    first, second = (on_backdrop(one, mask, no_people, np.random.default_rng(seed)) for one in (astronaut, elsewhere))
    assert np.array_equal(first[:, 260:], second[:, 260:])
    assert np.corrcoef(first[:, :240].mean(2).ravel(), astronaut[:, :240].mean(2).ravel())[0, 1] > 0.95


def test_only_a_tall_box_is_cut_at_the_waist():
    assert waist_up(np.array([[0.0, 10, 100, 310], [0, 10, 100, 90]]))[:, 3].tolist() == [140, 90]
