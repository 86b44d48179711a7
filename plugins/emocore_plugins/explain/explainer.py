"""The `explanation` explainer. It reads the scene, the group and the anomalies, so list it after their explainers.

Each modality's part in a verdict is found by fusing again without it, which works with any fusion.
"""

from collections.abc import Mapping

import numpy as np

from emocore.plugin import Absent, Analysis, Evidence, Explainer, Influence, Reasons, Verdict, named
from emocore_plugins.explain.sentences import CLOSE, about_group, about_person, adjective, listed, the

_LEFT_OUT = Absent("left out")
_CLOSE_MARGIN = 0.1  # between the two highest scores


class Explanation(Explainer):
    writes = ("explanation", "reasons")

    def explain(self, analysis: Analysis, memory: None) -> None:
        reasons = iter(reasons_of(analysis))
        for result in analysis.results:
            for person in result.people:
                person.reasons = next(reasons)
                person.explanation = about_person(person, result.scene)
            if result.group:
                result.group.explanation = about_group(result.group, result.scene, len(result.people))


def reasons_of(analysis: Analysis) -> list[Reasons | None]:
    """One per row; None for a person without scores."""
    trials = [
        (row, name)
        for row, (readings, verdict) in enumerate(zip(analysis.readings, analysis.verdicts, strict=True))
        for name, answer in readings.items()
        if verdict.scores is not None and isinstance(answer, Evidence)
    ]
    reduced = [{**analysis.readings[row], name: _LEFT_OUT} for row, name in trials]
    fused = analysis.fusion.fuse(reduced, analysis.modalities, analysis.labels) if trials else []
    without: list[dict[str, Verdict]] = [{} for _ in analysis.verdicts]
    for (row, name), verdict in zip(trials, fused, strict=True):
        without[row][name] = verdict
    return [_reasons(analysis, row, verdicts) for row, verdicts in enumerate(without)]


def _reasons(analysis: Analysis, row: int, without: Mapping[str, Verdict]) -> Reasons | None:
    verdict, labels = analysis.verdicts[row], analysis.labels
    if verdict.scores is None:
        return None
    top = labels.index(verdict.emotion) if verdict.emotion in labels else int(verdict.scores.argmax())
    influences = {
        name: Influence(
            contribution=named(labels, verdict.contributions[name]) if name in verdict.contributions else None,
            emotion_without=other.emotion,
            score_without=None if other.scores is None else round(float(other.scores[top]), 5),
        )
        for name, other in without.items()
        if verdict.weights.get(name) or other.scores is None or np.abs(other.scores - verdict.scores).max() > 1e-6
    }
    # Unrounded, because the log of a rare label's share needs its small digits.
    prior = None if verdict.prior is None else dict(zip(labels, verdict.prior.tolist(), strict=True))
    thin = _missing_lead(analysis, row, influences) or _close_call(verdict.scores, top, labels)
    return Reasons(label=labels[top], prior=prior, modalities=influences, thin=thin)


def _missing_lead(analysis: Analysis, row: int, influences: Mapping[str, Influence]) -> str | None:
    """Whether the verdict rests on modalities that cannot be trusted alone."""
    leaders = [name for name, modality in analysis.modalities.items() if modality.weight >= 1]
    if any(name in influences for name in leaders):
        return None
    answers = analysis.readings[row]
    missing = [
        f"{the(name)} could not be read ({one.reason})" for name in leaders if isinstance(one := answers[name], Absent)
    ]
    return listed(missing) or "no strong cue, such as a face, was read"


def _close_call(scores: np.ndarray, top: int, labels: tuple[str, ...]) -> str | None:
    rivals = [(score, label) for score, label in zip(scores.tolist(), labels, strict=True) if label != labels[top]]
    score, label = max(rivals, default=(-1.0, ""))
    return f"{adjective(label)} {CLOSE} ({score:.0%})" if scores[top] - score < _CLOSE_MARGIN else None
