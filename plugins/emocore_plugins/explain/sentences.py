"""Templates over the facts in a record: the answer, then what each cue did to it, and last what only describes.

They are for a reader who knows nothing of priors or weights. Those figures are in the record's `reasons`.
"""

import math
from collections.abc import Iterator, Sequence

from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import AverageEmotion, Group, ModalityResult, Person, Reasons, Scene, Scores

CLOSE = "is about as likely"

_NOTICEABLE = 0.1  # in log-odds: about 2.5 points of a score near one half
_VISIBLE = 0.005  # in a score that is shown in whole percent
_POSSIBLE, _GAIN = 0.15, 1.1  # the score of a label worth a mention, and how many times its prior is a sign of it
_CLEAR_LEAD = 1.5  # how many times the next score a cue's top one must be, for the cue to be said to look so
_MOST_FACTS = 3

_ADJECTIVES = {label: label for label in (*EMOTIONS, *GROUP_LABELS)}
_ADJECTIVES |= {"disgust": "disgusted", "fear": "afraid", "surprise": "surprised"}
_NOUNS = {"context": "setting", "gait": "way of walking", "peri": "PERI model", "mcaer": "MCAER model"}


def about_person(person: Person, scene: Scene | None) -> str:
    verdict = _verdict(person, person.reasons) if person.reasons else [_no_verdict(person)]
    return _paragraph(*verdict, _described([_posture(person), _setting(scene), _others(person.others)]))


def about_group(group: Group, scene: Scene | None, people: int) -> str:
    if not group.scores:
        return f"No group mood could be read{f' ({group.absent})' if group.absent else ''}."
    who = "the group" if people > 1 else "the one person in view"
    opening = f"{who} has no clear mood"
    if group.label:
        opening = f"{who} appears {adjective(group.label)} ({group.scores[group.label]:.0%})"
    thin = "" if group.faces else _thin("no face could be read")
    return _paragraph(opening, ", and ".join(_group_sources(group)), thin, _described([_setting(scene)]))


def _verdict(person: Person, reasons: Reasons) -> Iterator[str]:
    yield from _drivers(person, reasons) if person.emotion else _undecided(person.scores or {}, reasons)
    if person.anomaly and person.anomaly.flagged:
        yield f"{the(*person.anomaly.modalities or ['cues'])} disagree, so one of them may be misread"
    if reasons.thin and person.emotion:
        yield _thin(reasons.thin)
    elif reasons.thin and CLOSE not in reasons.thin:  # an undecided answer has named its close call already
        yield reasons.thin


def _undecided(scores: Scores, reasons: Reasons) -> Iterator[str]:
    """A label that leads only because it is common is not offered."""
    likeliest = [label for label in sorted(scores, key=lambda label: -scores[label])[:2] if scores[label] >= _POSSIBLE]
    cues = the(*reasons.modalities or ["cues"])
    if any(reasons.prior is None or scores[label] >= _GAIN * reasons.prior[label] for label in likeliest):
        guesses = " or ".join(f"{adjective(label)} ({scores[label]:.0%})" for label in likeliest)
        yield f"no clear emotion: going by {cues}, this person may be {guesses}"
    else:
        yield f"no clear emotion: there is too little to go by in {cues}"


def _drivers(person: Person, reasons: Reasons) -> Iterator[str]:
    """Sorts the modalities by what leaving each out does to the score."""
    label, score = reasons.label, (person.scores or {})[reasons.label]
    opening = f"appears {adjective(label)} ({score:.0%})"
    if len(reasons.modalities) < 2:
        yield opening + "".join(f", from {the(name)} alone" for name in reasons.modalities)
        return
    effects = _effects(reasons, score)
    # Leaving the leader out also swaps the prior, which can hide that it gave the answer.
    saw = {name: one for name in effects if (one := person.modalities[name]).weight and one.emotion == label}
    heaviest = max(effects, key=lambda name: person.modalities[name].weight)
    if heaviest in saw:
        # A lighter modality gave the answer if it is surer, and is missed more.
        sureness = {name: (one.scores or {}).get(label, 0.0) for name, one in saw.items()}
        surer = [name for name in saw if sureness[name] > sureness[heaviest]]
        effects[max([heaviest, *surer], key=effects.__getitem__)] = math.inf
    ranked = sorted(effects, key=lambda name: -abs(effects[name]))
    raising = [name for name in ranked if effects[name] >= _NOTICEABLE]
    yield opening + (f", mainly from {the(raising[0])}" if raising else ", though no one cue decides it")
    yield _doing(raising[1:], "support", "this")
    lowering = [name for name in ranked if effects[name] <= -_NOTICEABLE]
    rivals = {name: rival for name in lowering if (rival := _rival(person.modalities[name], label))}
    for rival in dict.fromkeys(rivals.values()):
        yield _doing([name for name in rivals if rivals[name] == rival], "look", f"{adjective(rival)} instead")
    yield _doing([name for name in lowering if name not in rivals], "make", "it less certain")
    yield _doing([name for name in ranked if abs(effects[name]) < _NOTICEABLE], "make", "little difference")


def _effects(reasons: Reasons, score: float) -> dict[str, float]:
    """In log-odds. Near certainty a large effect may not show in the score, and then only the main one is told."""
    without = {name: one.score_without or 0.0 for name, one in reasons.modalities.items()}
    main = min(without, key=without.__getitem__)
    return {
        name: _log_odds(score) - _log_odds(other) if name == main or abs(score - other) >= _VISIBLE else 0.0
        for name, other in without.items()
    }


def _rival(result: ModalityResult, label: str) -> str | None:
    """The other emotion that a modality saw, if it clearly prefers that one to all the rest."""
    *rest, top = sorted((result.scores or {}).values()) or [0.0]
    return result.emotion if result.emotion != label and top >= _CLEAR_LEAD * max(rest, default=0.0) else None


def _doing(modalities: Sequence[str], verb: str, rest: str) -> str:
    return f"{the(*modalities)} {verb}{'' if modalities[1:] else 's'} {rest}" if modalities else ""


def _no_verdict(person: Person) -> str:
    def cause(result: ModalityResult) -> str:
        return result.absent or (f"'{result.emotion}' is not one of this run's labels" if result.emotion else "no vote")

    causes = "; ".join(f"{name}: {cause(one)}" for name, one in person.modalities.items())
    if not person.categories:
        return f"no emotion could be read ({causes})"
    likeliest = sorted(person.categories.items(), key=lambda pair: -pair[1])[:_MOST_FACTS]
    shown = listed([f"{name} ({chance:.0%})" for name, chance in likeliest])
    return f"the likeliest categories are {shown}; no single emotion could be read ({causes})"


def _group_sources(group: Group) -> Iterator[str]:
    if group.face_scores and group.method != "network":
        faces = f"the {group.faces} faces that were read look" if group.faces > 1 else "the face that was read looks"
        yield f"{faces} {_look(group.face_scores)}"
    if group.scene_scores and group.method != "faces":
        backing = [tag for tag, pulls in group.tags.items() if _top(pulls) == _top(group.scene_scores)]
        tags = f" ({', '.join(backing[:_MOST_FACTS])})" if backing else ""
        yield f"the scene looks {_look(group.scene_scores)}{tags}"


def _look(scores: Scores) -> str:
    return _top(scores) if max(scores.values()) >= 0.5 else "mixed"


def _thin(cause: str) -> str:
    return f"this is a doubtful reading, as {cause}"


def _described(parts: Sequence[str]) -> str:
    return f"also seen, but not scored: {'; '.join(filter(None, parts))}" if any(parts) else ""


def _posture(person: Person) -> str:
    """Any modality may add plain words, as a list under `described` in its details."""
    lists = [facts for one in person.modalities.values() if isinstance(facts := one.details.get("described"), list)]
    return listed(list(dict.fromkeys(str(fact) for facts in lists for fact in facts))[:_MOST_FACTS])


def _setting(scene: Scene | None) -> str:
    words = [f"'{term}'" for term in [scene.place, *scene.pairs[:1]] if term] if scene else []
    return f"a scene that matches {listed(words)}" if words else ""


def _others(others: AverageEmotion | None) -> str:
    shares = others and (others.frame or others.window)
    if not others or not shares:
        return ""
    many = shares.people > 1
    who = (f"{shares.people} others" if many else "one other person") + ("" if others.frame else " seen just before")
    if shares.emotion is None:
        return f"{who} in mixed moods"
    share = shares.shares[shares.emotion]
    if share <= 0.5:
        return f"{who} in mixed moods, most often {adjective(shares.emotion)}"
    return f"{who}, who {'appear' if many else 'appears'} {'mostly ' if share < 1 else ''}{adjective(shares.emotion)}"


def _paragraph(*sentences: str) -> str:
    return " ".join(f"{one[0].upper()}{one[1:]}." for one in sentences if one)


def _top(scores: Scores) -> str:
    return max(scores, key=scores.__getitem__)


def _log_odds(score: float) -> float:
    return math.log((score + 1e-5) / (1 - min(score, 1) + 1e-5))


def adjective(label: str) -> str:
    """A user's own label may be any kind of word, so it is quoted."""
    return _ADJECTIVES.get(label, f"'{label}'")


def the(*modalities: str) -> str:
    return "the " + listed([_NOUNS.get(name, name) for name in modalities]).replace("_", " ").replace("-", " ")


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)
