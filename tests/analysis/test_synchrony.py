import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

from emocore.analysis.correlation import peak_correlation
from emocore.errors import UsageError
from tests.analysis.films import RIGHT, film, person

PEOPLE = "file,name,id\np01,Ann,1\np01,Ben,2\n"


def wandering(seed, length=600):
    return 0.5 + 0.3 * gaussian_filter1d(np.random.default_rng(seed).normal(size=length), 4)


def pair(one, other):
    return film([[person(1, width=a), person(2, box=RIGHT, width=b)] for a, b in zip(one, other, strict=True)])


def test_the_peak_is_pearsons_r_over_the_samples_that_both_have():
    one, other = wandering(0), np.roll(wandering(0), 7) + wandering(1)
    one[100:180], other[::9] = np.nan, np.nan
    peak, both = peak_correlation(one, other, 30), np.isfinite(one + other)
    direct = [pd.Series(one[:-lag]).corr(pd.Series(other[lag:])) for lag in range(1, 31)]
    assert (peak.lag, peak.highest) == (1 + np.argmax(direct), pytest.approx(max(direct)))
    assert peak.at_zero == pytest.approx(np.corrcoef(one[both], other[both])[0, 1])


def test_strangers_are_seldom_found_in_step():
    chances = np.array([peak_correlation(wandering(2 * at), wandering(2 * at + 1), 20).p for at in range(60)])
    assert (chances <= 0.05).sum() <= 7 and 0.35 < chances.mean() < 0.65


@pytest.mark.parametrize(("shift", "leader"), [(6, "Ann"), (-12, "Ben"), (0, None)])
def test_who_follows_whom_and_by_how_long_even_with_lost_frames(rows, shift, leader):
    results = pair(wandering(0), np.roll(wandering(0), shift))
    (row,) = rows(results[:200] + results[260:], "--synchrony", "width", people=PEOPLE)
    assert (row["measure"], row["lag_s"], row["leader"], row["both_s"]) == ("mouth_width", shift / 10, leader, 54)
    assert row["r_peak"] == 1 > row["surrogate_95"] > row["surrogate_mean"] > 0 and row["p"] < 0.01


def test_each_interval_has_its_own_answer_or_a_reason(rows, command):
    other = np.r_[wandering(0)[:300], wandering(1)[300:]]
    tables = {"people": PEOPLE, "intervals": "part,start,end\nwith,0,30\napart,30,60\nshort,0,1\nafter,70,80\n"}
    words = (pair(wandering(0), other), "--synchrony", "mouth_width,score_happy", "--max-lag", "1")
    together, flat, apart, _, short, _, after, _ = rows(*words, **tables)
    assert (together["r_peak"], together["max_lag_s"]) == (1, 1) and apart["p"] > 0.05
    assert "never changes" in flat["absent"] and "fewer than 20" in short["absent"] and after["both_s"] == 0
    assert "never changes" in command("summary", *words, "--format", "table", **tables)


def test_it_needs_names_and_a_known_measure(rows):
    results = pair(wandering(0, 30), wandering(1, 30))
    with pytest.raises(UsageError, match="--people"):
        rows(results, "--synchrony", "width")
    with pytest.raises(UsageError, match="Did you mean 'mouth_width'"):
        rows(results, "--synchrony", "mouth_widht", people=PEOPLE)
