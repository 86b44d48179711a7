import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emocore.labels import EMOTIONS, GAIT_EMOTIONS
from emocore.results.record import AverageEmotion, Group, Scene, Shares
from emocore.scores import softmax
from emocore_plugins.explain.sentences import about_group, about_person
from tests.explain.readers import Fixed, reader, sure

FLAT = [1 / 7] * 7
BEACH = Scene(place="beach", pairs=["happy family", "sunny day", "calm sea"])


def shares(count):
    return st.lists(st.floats(-4, 4), min_size=count, max_size=count).map(lambda logits: softmax(np.array(logits)))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(shares(7), shares(7), shares(4), shares(7))
def test_the_reasons_reproduce_the_scores_with_and_without_each_modality(read, face, posture, gait, prior):
    modalities = {
        "face": Fixed(face, 1, prior=prior),
        "posture": Fixed(posture),
        "gait": Fixed(gait, labels=GAIT_EMOTIONS),
    }
    person = read(**modalities)
    reasons = person.reasons
    pulls = sum(np.array(list(one.contribution.values())) for one in reasons.modalities.values())
    rebuilt = softmax(np.log(list(reasons.prior.values())) + pulls)
    assert rebuilt == pytest.approx(list(person.scores.values()), abs=1e-3)
    for name, influence in reasons.modalities.items():
        without = read(**{other: one for other, one in modalities.items() if other != name})
        assert (influence.emotion_without, influence.score_without) == (without.emotion, without.scores[reasons.label])


def test_each_modality_is_named_by_what_it_did(read):
    person = read(
        face=Fixed(sure("fear", 0.7), 1),
        hand_gesture=Fixed(sure("fear", 0.25)),
        posture=Fixed([0.15, 0.15, 0.08, 0.15, 0.17, 0.15, 0.15]),
        context=Fixed([*FLAT[:6], 1 / 7 + 1e-9]),
        gait=Fixed("not walking"),
    )
    assert person.explanation == (
        "Appears afraid (70%), mainly from the face. The hand gesture supports this. "
        "The posture makes it less certain. The setting makes little difference."
    )


def test_an_effect_too_small_to_show_is_not_told(read):
    person = read(face=Fixed(sure("happy", 0.9999), 1), posture=Fixed(sure("sad", 0.3)))
    assert person.explanation.startswith("Appears happy (100%), mainly from the face")
    assert person.explanation.endswith("The posture makes little difference.")


def test_thin_evidence_is_called_thin(read):
    hidden = read(face=Fixed("face turned away", 1), posture=Fixed(sure("happy")))
    assert hidden.explanation.endswith("a doubtful reading, as the face could not be read (face turned away).")
    torn = read(face=Fixed([0, 0, 0, 0.52, 0.48, 0, 0], 1))
    assert torn.reasons.thin == "sad is about as likely (48%)"
    assert read(face=Fixed(sure("happy"), 1)).explanation == "Appears happy (94%), from the face alone."


def test_no_emotion_is_claimed_where_none_was_named(read):
    torn = read(face=Fixed([0.3, 0.1, 0.1, 0.05, 0.32, 0.05, 0.08], 1))
    assert torn.explanation == "No clear emotion: going by the face, this person may be sad (32%) or angry (30%)."
    usual = sure("neutral", 0.7)
    assert read(face=Fixed("no face found", 1), body=Fixed(sure("neutral", 0.68), prior=usual)).explanation == (
        "No clear emotion: there is too little to go by in the body. The face could not be read (no face found)."
    )
    unread = read(face=Fixed("face too small", 1))
    assert (unread.explanation, unread.reasons) == ("No emotion could be read (face: face too small).", None)


def test_a_users_own_labels(read):
    labels = ("müde", "wach")
    person = read(labels, face=Fixed(sure("happy"), 1), eyes=Fixed([0.9, 0.1], 1, labels))
    assert person.explanation == "Appears 'müde' (90%), from the eyes alone."


def test_a_fusion_that_is_not_additive_is_explained_by_leaving_out():
    person = reader("mean")(face=Fixed(sure("happy"), 1), voice=Fixed(sure("sad", 0.4)))
    assert person.explanation == "Appears happy (52%), mainly from the face. The voice looks sad instead."
    assert person.reasons.modalities["face"].contribution is None
    assert person.reasons.modalities["face"].emotion_without == "sad"


def test_description_is_kept_apart_from_the_drivers(read):
    person = read(posture=Fixed(sure("happy"), 1, details={"described": ["arms raised", "knees bent"]}))
    person.others = AverageEmotion(
        frame=Shares(people=3, shares=dict(zip(EMOTIONS, sure("sad", 2 / 3), strict=True)), emotion="sad")
    )
    assert about_person(person, BEACH) == (
        "Appears happy (94%), from the posture alone. Also seen, but not scored: arms raised and knees bent; "
        "a scene that matches 'beach' and 'happy family'; 3 others, who appear mostly sad."
    )


def test_the_group_names_only_what_gave_its_scores():
    good, bad = {"positive": 0.8, "negative": 0.2}, {"positive": 0.3, "negative": 0.7}
    group = Group(
        label="positive", scores=good, faces=4, face_scores=good, scene_scores=bad, tags={"rain": bad, "cake": good}
    )
    assert about_group(group, None, 5) == (
        "The group appears positive (80%). The 4 faces that were read look positive, "
        "and the scene looks negative (rain)."
    )
    group.method, group.faces = "faces", 1
    assert about_group(group, None, 1) == (
        "The one person in view appears positive (80%). The face that was read looks positive."
    )
    assert about_group(Group(absent="nobody in view"), None, 0) == "No group mood could be read (nobody in view)."


def test_a_cue_is_said_to_look_otherwise_only_where_it_names_one_emotion(read):
    person = read(
        face=Fixed(sure("happy", 0.7), 1),
        body=Fixed([0.13, 0.13, 0.13, 0.08, 0.27, 0.13, 0.13]),
        gait=Fixed([0.2, 0.1, 0.2, 0.1, 0.2, 0.1, 0.1]),
    )
    assert "The body looks sad instead. The way of walking makes it less certain." in person.explanation


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.one_of(st.just("face hidden"), shares(7)), shares(7), shares(7), shares(7))
def test_the_words_are_whole_sentences_without_the_terms_of_the_fusion(read, face, posture, body, prior):
    words = read(face=Fixed(face, 1), posture=Fixed(posture, prior=prior), body=Fixed(body, prior=prior)).explanation
    assert re.fullmatch(r"([A-Z][^.]+\. ?)+", words)
    assert not re.search("weight|prior|usual|faintly|leaning|leads|None", words)


def test_a_face_that_gave_the_answer_is_never_said_to_hold_it_back(read):
    usual = [0.01, 0.01, 0.01, 0.2, 0.01, 0.01, 0.75]
    person = read(face=Fixed(sure("neutral", 0.5), 1), body=Fixed(usual, prior=usual))
    assert person.explanation.startswith("Appears neutral (50%), mainly from the face")


def test_the_surer_of_two_that_agree_is_named_even_if_it_weighs_less(read):
    person = read(face=Fixed(sure("happy", 0.99), 1), body=Fixed(sure("happy", 0.5), 1.4))
    assert person.modalities["body"].weight > person.modalities["face"].weight
    assert "mainly from the face" in person.explanation
