"""The `anomaly` explainer."""

from pydantic import Field

from emocore.plugin import Analysis, Explainer, Options, Resources
from emocore.results.reasons import Anomaly
from emocore_plugins.anomaly.conflict import Comparison


class AnomalyOptions(Options):
    threshold: float | None = Field(
        default=None, ge=0, le=1, description="Conflict above which a person is flagged; by default, the fitted one."
    )
    least_information: float = Field(
        default=0.05, ge=0, description="Nats by which a reading must depart from its prior to take part."
    )


class Anomalies(Explainer):
    Options = AnomalyOptions
    options: AnomalyOptions

    def __init__(self, options: AnomalyOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        given = options.threshold
        self.threshold = float(resources.arrays("anomaly")["threshold"].item()) if given is None else given

    def explain(self, analysis: Analysis, memory: None) -> None:
        comparison = Comparison(analysis.modalities, analysis.labels)
        people = [person for result in analysis.results for person in result.people]
        for person, readings in zip(people, analysis.readings, strict=True):
            conflicts = comparison.conflicts(readings, self.options.least_information)
            involved = {name for pair, conflict in conflicts.items() if conflict > self.threshold for name in pair}
            person.anomaly = Anomaly(
                flagged=bool(involved),
                score=round(max(conflicts.values(), default=0.0), 4),
                modalities=[name for name in readings if name in involved],
            )
