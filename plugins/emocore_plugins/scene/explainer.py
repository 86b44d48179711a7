"""The `scene` explainer."""

from emocore.plugin import Absent, Analysis, Explainer, Resources
from emocore.results.situation import Scene
from emocore_plugins.scene.describer import Describer, SceneOptions
from emocore_plugins.scene.latest import Latest
from emocore_plugins.scene.vocabulary import Vocabulary


class SceneExplainer(Explainer):
    Options = SceneOptions
    options: SceneOptions
    needs = ("scene_embedding",)

    def __init__(self, options: SceneOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._describer = Describer(Vocabulary.load(resources.file("scene-vocabulary")), options)

    def new_memory(self) -> Latest[Scene]:
        return Latest(self._describer.describe)

    def explain(self, analysis: Analysis, memory: Latest[Scene]) -> None:
        for result, embedding in zip(analysis.results, analysis.batch.cues["scene_embedding"], strict=True):
            if not isinstance(embedding, Absent):
                result.scene = memory(embedding).model_copy(deep=True)
