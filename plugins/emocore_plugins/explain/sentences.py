"""Templates over the facts in a record. The first sentence says what drove the score, and the last only describes."""

import math
from collections.abc import Sequence

from emocore.labels import EMOTIONS, GROUP_LABELS
from emocore.plugin import AverageEmotion, Group, ModalityResult, Person, Reasons, Scene

_NOTICEABLE = 0.1  # in log-odds: about 2.5 points of a score near one half
_VISIBLE = 0.005  # in a score that is shown in whole percent
_MOST_FACTS, _MOST_PAIRS, _MOST_TAGS = 3, 2, 3

_ADJECTIVES = {label: label for label in (*EMOTIONS, *GROUP_LABELS)}
_ADJECTIVES |= {"disgust": "disgusted", "fear": "afraid", "surprise": "surprised"}


def about_person(person: Person, scene: Scene | None) -> str:
    verdict = _verdict(person, person.reasons) if person.reasons else _no_verdict(person)
    return verdict + _described([_posture(person), _setting(scene), _others(person.others)])


def about_group(group: Group, scene: Scene | None) -> str:
    if not group.scores:
        return f"No group mood could be read{f' ({group.absent})' if group.absent else ''}."
    label = group.label or _top(group.scores)
    score = f"{group.scores[label]:.0%}"
    opening = f"The group appears {adjective(label)} ({score})"
    if group.label is None:
        opening = f"The group's mood is unclear: {label} leads ({score})"
    sources = _group_sources(group)
    thin = None if group.faces else "no face could be read"
    verdict = opening + (f", from {listed(sources)}" if sources else "") + _thin(thin) + "."
    return verdict + _described([_setting(scene)])


def _verdict(person: Person, reasons: Reasons) -> str:
    score = (person.scores or {})[reasons.label]
    opening = f"Appears {adjective(reasons.label)} ({score:.0%})"
    if person.emotion is None:
        usual = f", where {reasons.prior[reasons.label]:.0%} is usual" if reasons.prior else ""
        opening = f"No clear emotion: {reasons.label} leads ({score:.0%}{usual})"
    conflict = ""
    if person.anomaly and person.anomaly.flagged:
        conflict = f"; {the(*person.anomaly.modalities or ['cues'])} disagree"
    return opening + _drivers(person, reasons, score) + conflict + _thin(reasons.thin) + "."


def _drivers(person: Person, reasons: Reasons, score: float) -> str:
    """Sorts the modalities by what leaving each out does to the score. Of no clear answer, that would say too much."""
    if len(reasons.modalities) < 2:
        return "".join(f", from {the(name)} alone" for name in reasons.modalities)
    if person.emotion is None:
        return f", from {the(*reasons.modalities)}"
    effects = _effects(reasons, score)
    # Leaving the leader out also swaps the prior, which can hide that it gave the answer.
    heaviest = max(effects, key=lambda name: person.modalities[name].weight)
    if person.modalities[heaviest].weight and person.modalities[heaviest].emotion == reasons.label:
        effects[heaviest] = math.inf
    cited = {name: _cited(name, person.modalities[name], reasons.label, effects[name]) for name in effects}
    ranked = sorted(effects, key=lambda name: -abs(effects[name]))
    raising = [cited[name] for name in ranked if effects[name] >= _NOTICEABLE]
    lowering = [cited[name] for name in ranked if effects[name] <= -_NOTICEABLE]
    idle = [name for name in ranked if abs(effects[name]) < _NOTICEABLE]
    clauses = [f", mainly from {raising[0]}" if raising else ", on no cue in particular"]
    if raising[1:]:
        clauses.append(f", helped by {listed(raising[1:])}")
    if lowering:
        clauses.append(f", held back by {listed(lowering)}")
    if idle:
        clauses.append(f"; {the(*idle)} {'change' if idle[1:] else 'changes'} little")
    return "".join(clauses)


def _effects(reasons: Reasons, score: float) -> dict[str, float]:
    """In log-odds. Near certainty a large effect may not show in the score, and then only the main one is told."""
    without = {name: one.score_without or 0.0 for name, one in reasons.modalities.items()}
    main = min(without, key=without.__getitem__)
    return {
        name: _log_odds(score) - _log_odds(other) if name == main or abs(score - other) >= _VISIBLE else 0.0
        for name, other in without.items()
    }


def _cited(name: str, result: ModalityResult, label: str, effect: float) -> str:
    """A modality counts by how it departs from its prior, so it can raise a label that is not its first choice."""
    saw = result.emotion
    if saw and saw != label and effect >= _NOTICEABLE:
        saw = f"{saw} but leaning {adjective(label)}"
    elif saw == label and effect <= -_NOTICEABLE:
        saw = f"only faintly {adjective(label)}"
    facts = [saw, f"weight {result.weight:.0%}" if result.weight else None]
    return the(name) + (f" ({', '.join(filter(None, facts))})" if any(facts) else "")


def _no_verdict(person: Person) -> str:
    def cause(result: ModalityResult) -> str:
        return result.absent or (f"{result.emotion}, but " if result.emotion else "") + "no vote on these labels"

    causes = "; ".join(f"{name}: {cause(one)}" for name, one in person.modalities.items())
    if not person.categories:
        return f"No emotion could be read ({causes})."
    likeliest = sorted(person.categories.items(), key=lambda pair: -pair[1])[:_MOST_FACTS]
    shown = listed([f"{name} ({chance:.0%})" for name, chance in likeliest])
    return f"The likeliest categories are {shown}; no single emotion could be read ({causes})."


def _group_sources(group: Group) -> list[str]:
    sources = []
    if group.faces and group.method != "network":
        faces = f"{group.faces} faces" if group.faces > 1 else "one face"
        sources.append(faces + (f" ({_top(group.face_scores)})" if group.face_scores else ""))
    if group.scene_scores and group.method != "faces":
        backing = [tag for tag, pulls in group.tags.items() if _top(pulls) == _top(group.scene_scores)]
        tags = f": {', '.join(backing[:_MOST_TAGS])}" if backing else ""
        sources.append(f"the scene ({_top(group.scene_scores)}{tags})")
    return sources


def _thin(cause: str | None) -> str:
    return f"; the evidence is thin, as {cause}" if cause else ""


def _described(parts: Sequence[str]) -> str:
    return f" Also seen, as description only: {'; '.join(filter(None, parts))}." if any(parts) else ""


def _posture(person: Person) -> str:
    """Any modality may add plain words, as a list under `described` in its details."""
    lists = [facts for one in person.modalities.values() if isinstance(facts := one.details.get("described"), list)]
    return listed(list(dict.fromkeys(str(fact) for facts in lists for fact in facts))[:_MOST_FACTS])


def _setting(scene: Scene | None) -> str:
    if scene is None:
        return ""
    pairs = listed([f"'{pair}'" for pair in scene.pairs[:_MOST_PAIRS]])
    if scene.place:
        return f"a setting like '{scene.place}'" + (f", which suggests {pairs}" if pairs else "")
    return f"a scene that suggests {pairs}" if pairs else ""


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


def _top(scores: dict[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


def _log_odds(score: float) -> float:
    return math.log((score + 1e-5) / (1 - min(score, 1) + 1e-5))


def adjective(label: str) -> str:
    """A user's own label may be any kind of word, so it is quoted."""
    return _ADJECTIVES.get(label, f"'{label}'")


def the(*modalities: str) -> str:
    return "the " + listed(modalities).replace("_", " ").replace("-", " ")


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
