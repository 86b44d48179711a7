from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.labels import CATEGORIES, DIMENSIONS, EMOTIONS, GAIT_EMOTIONS
from emocore.pipeline.contracts import checked_verdicts
from emocore.plugin import Absent, Evidence, Resources
from emocore.scores import softmax
from emocore_plugins.fusion.pool import Pool, PoolOptions

FACE_PRIOR = np.array([0.1, 0.01, 0.02, 0.27, 0.12, 0.1, 0.38])
SCENE_PRIOR = np.array([0.02, 0.01, 0.01, 0.27, 0.01, 0.03, 0.65])


def modality(weight, prior=None, labels=EMOTIONS, retrained=False):
    return SimpleNamespace(weight=weight, prior=prior, labels=labels, retrained=retrained)


SUPPORTERS = {name: modality(0.5, SCENE_PRIOR) for name in ("posture", "context", "body")}
MODALITIES = {
    "face": modality(1.0, FACE_PRIOR),
    **SUPPORTERS,
    "gait": modality(0.5, labels=GAIT_EMOTIONS),
    "stranger": modality(0.8),
}
POOL = Pool(PoolOptions(), Resources())
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def fuse(readings, modalities=MODALITIES, labels=EMOTIONS, **options):
    return (Pool(PoolOptions(**options), Resources()) if options else POOL).fuse([readings], modalities, labels)[0]


def sure_of(label, score=0.9, labels=EMOTIONS):
    return np.where(np.array(labels) == label, score, (1 - score) / (len(labels) - 1))


def rated(rating, chance=0.3, **fields):
    return Evidence(None, np.full(len(CATEGORIES), chance), dict.fromkeys(DIMENSIONS, rating), **fields)


def shares(count):
    """Exact zeros and ones included."""
    counts = st.lists(st.sampled_from([0, 1, 3, 20, 1000]), min_size=count, max_size=count).filter(any)
    return counts.map(lambda values: np.array(values) / sum(values))


def evidence(name):
    return st.builds(
        Evidence,
        scores=st.none() | shares(len(MODALITIES[name].labels)),
        categories=st.none() | st.floats(0, 1).map(lambda top: np.linspace(0, top, len(CATEGORIES))),
        dimensions=st.dictionaries(st.sampled_from(DIMENSIONS), st.floats(1, 10)),
        reliability=st.sampled_from([1.0, 1.0, 0.4, 0.0]),
    )


def readings_of(names):
    return st.fixed_dictionaries({}, optional={name: evidence(name) | st.just(Absent("no")) for name in names})


anyone = readings_of(MODALITIES)


def numbers(verdict):
    arrays = [one for one in (verdict.scores, verdict.categories) if one is not None]
    return np.concatenate([*arrays, list(verdict.dimensions.values())])


@seeded
@given(anyone)
def test_a_verdict_is_valid_and_its_parts_add_up(readings):
    (verdict,) = checked_verdicts([fuse(readings)], 1, EMOTIONS)
    if verdict.scores is None:
        assert verdict.emotion is None and not verdict.weights
    else:
        assert verdict.scores == pytest.approx(softmax(np.log(verdict.prior) + sum(verdict.contributions.values())))
        assert sum(verdict.weights.values()) == pytest.approx(1)
        assert verdict.weights.keys() == verdict.contributions.keys()


@seeded
@given(shares(7), st.floats(1, 10), st.floats(1, 10))
def test_the_face_alone_is_handed_on_unchanged(scores, valence, arousal):
    face = Evidence(scores, dimensions={"valence": valence, "arousal": arousal})
    verdict = fuse({"face": face, **dict.fromkeys(SUPPORTERS, Absent("no"))})
    assert verdict.scores == pytest.approx(scores, abs=1e-8) and verdict.weights == {"face": 1}
    assert verdict.dimensions == pytest.approx(face.dimensions) and verdict.categories is None


@seeded
@given(st.sampled_from(EMOTIONS), readings_of(["gait", "stranger"]))
def test_unfitted_supporters_cannot_overturn_a_clear_face(label, others):
    scores = np.roll([0.74, 0.26, 0, 0, 0, 0, 0], EMOTIONS.index(label))  # odds just over e
    assert fuse({"face": Evidence(scores), **others}).emotion == label


def test_a_strong_body_overturns_a_doubtful_face_and_no_sure_one():
    def emotion(sureness, reliability=1.0, **options):
        body = Evidence(sure_of("sad", 0.8), reliability=reliability)
        modalities = MODALITIES | {"body": modality(0.5, FACE_PRIOR)}
        return fuse({"face": Evidence(sure_of("neutral", sureness)), "body": body}, modalities, **options).emotion

    assert (emotion(0.7), emotion(0.9999)) == ("sad", "neutral")
    assert emotion(0.7, reliability=0.1) == emotion(0.7, most_pull=1) == "neutral"


def test_a_supporter_names_no_emotion_that_it_cannot_tell_from_another():
    upset = SCENE_PRIOR * np.where(np.isin(EMOTIONS, ("angry", "sad")), 200, 1)
    verdict = fuse({"body": Evidence(upset / upset.sum())})
    assert verdict.scores.max() > 0.5 and verdict.emotion is None


@seeded
@given(st.sampled_from([("angry", 2.5, 8.5), ("happy", 8.0, 7.0)]), st.floats(4, 7))
def test_a_clear_face_holds_valence_and_arousal_near_its_own(shown, elsewhere):
    label, *ratings = shown
    face = Evidence(sure_of(label, 0.97), dimensions=dict(zip(DIMENSIONS, ratings, strict=False)))
    others = Evidence(SCENE_PRIOR, dimensions=dict.fromkeys(DIMENSIONS, elsewhere))
    verdict = fuse({"face": face, "posture": others, "context": others})
    assert [verdict.dimensions[name] for name in face.dimensions] == pytest.approx(ratings, abs=1)


def test_the_ratings_follow_a_body_that_overturns_the_face():
    face = Evidence(sure_of("happy", 0.5), dimensions={"valence": 6.5, "arousal": 6})
    verdict = fuse({"face": face, "body": Evidence(sure_of("angry", 0.99), dimensions={"valence": 4, "arousal": 7})})
    assert verdict.emotion == "angry" and verdict.dimensions["valence"] < 4.2 and verdict.dimensions["arousal"] > 7


def test_without_the_fitted_anchors_a_clear_face_moves_the_valence_and_a_neutral_one_does_not():
    def valence(label, of_face):
        face = Evidence(sure_of(label), dimensions={"valence": of_face})
        return fuse({"face": face, **dict.fromkeys(SUPPORTERS, rated(6.0))}, fitted=False).dimensions["valence"]

    assert valence("sad", 4.5) < 5 and 5.7 < valence("neutral", 5.4) < 6.2 and valence("happy", 7.4) > 7


@seeded
@given(st.lists(anyone, max_size=4))
def test_neither_the_batch_nor_absent_modalities_change_an_answer(people):
    for readings, verdict in zip(people, POOL.fuse(people, MODALITIES, EMOTIONS), strict=True):
        present = {name: answer for name, answer in readings.items() if isinstance(answer, Evidence)}
        known = {name: one for name, one in MODALITIES.items() if name in present or name == "face"}
        assert numbers(fuse(present, known)) == pytest.approx(numbers(verdict))


@seeded
@given(anyone, st.sampled_from(list(MODALITIES)))
def test_a_weight_of_zero_leaves_a_modality_out(readings, name):
    left_out = fuse({**readings, name: Absent("no")})
    assert numbers(fuse(readings, weights={name: 0})) == pytest.approx(numbers(left_out))


def test_supporters_settle_a_close_call():
    torn = Evidence(np.array([0, 0, 0, 0.48, 0, 0, 0.52]))
    assert fuse({"face": torn}).emotion == "neutral"
    assert fuse({"face": torn, "body": Evidence(sure_of("happy", 0.6))}).emotion == "happy"


def test_supporters_that_only_repeat_their_prior_name_nothing():
    verdict = fuse(dict.fromkeys(SUPPORTERS, Evidence(SCENE_PRIOR)))
    assert verdict.emotion is None and verdict.scores == pytest.approx(SCENE_PRIOR)


def test_an_unknown_modality_joins_at_its_own_weight():
    scores = sure_of("fear")
    assert fuse({"stranger": Evidence(scores)}).scores == pytest.approx(scores**0.8 / (scores**0.8).sum())
    verdict = fuse({"stranger": rated(9.0, 0.5), "gait": rated(2.5, 0.5)})
    assert verdict.dimensions["arousal"] == pytest.approx((0.8 * 9 + 0.5 * 2.5) / 1.3)
    bundled = dict.fromkeys(SUPPORTERS, rated(5.0))
    assert (numbers(fuse({**bundled, "stranger": rated(9.0, 0.9)})) > numbers(fuse(bundled))).all()


def test_fitted_weights_apply_to_their_own_target_unless_switched_off():
    fitted = {"body.weights": np.r_[np.full(26, 0.5), 1.5, 0.5, 0.5, 0.25], "body.offsets": np.r_[np.zeros(28), 1]}
    readings = {"body": Evidence(sure_of("happy"), dimensions=rated(8.0).dimensions), "context": rated(4.0)}
    verdict = Pool(PoolOptions(), Resources(), fitted).fuse([readings], MODALITIES, EMOTIONS)[0]
    assert verdict.dimensions == pytest.approx({"valence": 7, "arousal": 6, "dominance": 6.5})
    assert np.ptp(verdict.contributions["body"]) == pytest.approx(0.25 * np.ptp(np.log(sure_of("happy") / SCENE_PRIOR)))
    assert fuse(readings, fitted=False).dimensions == pytest.approx(dict.fromkeys(DIMENSIONS, 6))


def test_a_face_raises_the_categories_of_its_emotion_and_leaves_unrelated_ones():
    plain, sad = fuse({"body": rated(6.0)}), fuse({"body": rated(6.0), "face": Evidence(sure_of("sad"))})
    ratios = dict(zip(CATEGORIES, sad.categories / plain.categories, strict=True))
    assert ratios["Sadness"] > 1.3 and ratios["Happiness"] < 1 and ratios["Engagement"] == pytest.approx(1)


def test_a_retrained_modality_is_a_stranger_to_the_fitted_weights():
    modalities = {"body": modality(0.5, SCENE_PRIOR, retrained=True), "stranger": modality(0.5)}
    assert fuse({"body": rated(8.0), "stranger": rated(4.0)}, modalities).dimensions == dict.fromkeys(DIMENSIONS, 6)


def test_gait_says_nothing_of_the_emotions_it_does_not_know():
    verdict = fuse({"context": Evidence(SCENE_PRIOR), "gait": Evidence(sure_of("sad", labels=GAIT_EMOTIONS))})
    unknown = [at for at, label in enumerate(EMOTIONS) if label not in GAIT_EMOTIONS]
    assert verdict.scores[unknown] == pytest.approx(SCENE_PRIOR[unknown]) and verdict.scores[4] > 3 * SCENE_PRIOR[4]


def test_with_a_users_labels_the_others_do_not_vote_but_still_rate():
    labels = ("calm", "tense")
    readings = {"mine": Evidence(np.array([0.2, 0.8])), "body": Evidence(sure_of("happy"), dimensions={"arousal": 3})}
    verdict = fuse(readings, {"mine": modality(1.0, labels=labels), **SUPPORTERS}, labels)
    assert verdict.scores == pytest.approx([0.2, 0.8]) and verdict.weights == {"mine": 1}
    assert verdict.dimensions == pytest.approx({"arousal": 3})


def test_a_huge_weight_does_not_overflow():
    assert fuse({"body": Evidence(sure_of("sad"))}, weights={"body": 1e6}).emotion == "sad"
