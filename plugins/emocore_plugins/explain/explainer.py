"""The `explanation` explainer. It reads the scene, the group and the anomalies, so list it after their explainers."""

from emocore.plugin import Analysis, Explainer
from emocore_plugins.explain.reasons import reasons_of
from emocore_plugins.explain.sentences import about_group, about_person


class Explanation(Explainer):
    def explain(self, analysis: Analysis, memory: None) -> None:
        reasons = iter(reasons_of(analysis))
        for result in analysis.results:
            for person in result.people:
                person.reasons = next(reasons)
                person.explanation = about_person(person, result.scene)
            if result.group:
                result.group.explanation = about_group(result.group, result.scene)
