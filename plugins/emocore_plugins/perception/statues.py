"""The `living` cue: whether someone is a person, or a statue, a mannequin or a doll, by SigLIP's word on their crop."""

import numpy as np
from pydantic import Field

from emocore.plugin import Absent, Batch, Options, Provider, Resources


class LivingOptions(Options):
    margin: float = Field(default=5.0, ge=0, description="Log-odds by which a statue must beat every kind of person.")


class Living(Provider):
    Options = LivingOptions
    options: LivingOptions
    needs = ("body_embedding",)
    gives = ("living",)

    def __init__(self, options: LivingOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._prompts = resources.arrays("statues")

    def is_statue(self, embedding: np.ndarray) -> bool:
        statue, person = (np.matvec(self._prompts[kind], embedding).max() for kind in ("statues", "people"))
        return bool(statue - person > self.options.margin)

    def provide(self, batch: Batch, memory: None) -> dict[str, list[bool | Absent]]:
        """Whoever gives a box vouches for the person in it."""
        statues = (
            row.frame.boxes is None and not isinstance(embedding, Absent) and self.is_statue(embedding)
            for row, embedding in zip(batch.rows, batch.cues["body_embedding"], strict=True)
        )
        return {"living": [Absent("a statue or a doll") if is_statue else True for is_statue in statues]}
