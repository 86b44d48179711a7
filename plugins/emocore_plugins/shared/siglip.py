"""Pictures to unit vectors, in the space that SigLIP shares between pictures and text."""

from collections.abc import Callable, Sequence

import numpy as np

from emocore.plugin import NetworkInput, NetworkSpec, Resized, Resources

SIDE = 224
WIDTH = 768
# One row per call: int8 takes its ranges from the whole call, so a row's result would depend on its neighbours.
SPEC = NetworkSpec(
    f"{__package__}.siglip_network:PictureTower",
    ("siglip",),
    (NetworkInput((SIDE, SIDE, 3)),),
    1,
    int8=True,
    keep_float=("vision_model.head.attention.in_proj",),
    part=True,
)


def squeezed(picture: np.ndarray) -> Resized:
    """The picture as the network sees it: square, whatever its shape."""
    return Resized(picture, SIDE, SIDE, "bicubic")


class PictureEmbedder:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(SPEC)

    def embed(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """Unit vectors (N, 768) for one or more RGB uint8 pictures of any sizes."""
        (vectors,) = self._network([squeezed(picture) for picture in pictures])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Latest[T]:
    """Calls `compute` only for another array than the last, which skips work between two refreshes of an embedding."""

    def __init__(self, compute: Callable[[np.ndarray], T]) -> None:
        self._compute = compute
        self._held: tuple[np.ndarray, T] | None = None

    def __call__(self, embedding: np.ndarray) -> T:
        if self._held is None or self._held[0] is not embedding:
            self._held = (embedding, self._compute(embedding))
        return self._held[1]
