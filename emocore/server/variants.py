"""The served pipeline, narrowed to what a request asks for."""

from copy import copy
from functools import lru_cache

from emocore.errors import unknown_name
from emocore.pipeline.assembly import assemble
from emocore.pipeline.pipeline import Pipeline
from emocore.pipeline.settings import Settings, validated

_PICTURES = "pictures"
_MOST_KEPT = 32


class Variants:
    """They share the served pipeline's networks. A request can choose among its modalities, and add none."""

    def __init__(self, served: Pipeline) -> None:
        self._served = served
        self.modalities = list(served.assembly.modalities)
        self.get = lru_cache(_MOST_KEPT)(self._build)

    def _build(self, modalities: str | None, fps: float | None, pictures: bool) -> Pipeline:
        changes = {name: value for name, value in {"modalities": modalities, "fps": fps}.items() if value is not None}
        settings = validated(Settings, self._served.settings.model_dump() | changes)
        for name in settings.modalities or ():
            if name not in self.modalities:
                raise unknown_name("served modality", name, self.modalities)
        if pictures:
            explainers = [*self.get(modalities, fps, False).assembly.explainers, _PICTURES]
            settings = validated(Settings, settings.model_dump() | {"explainers": explainers})
        variant = copy(self._served)
        variant.settings, variant.assembly = settings, assemble(settings, variant.catalog, variant.resources)
        return variant
