"""Pictures to unit vectors, in the space that SigLIP shares between pictures and text."""

from collections.abc import Sequence

import numpy as np

from emocore.plugin import NetworkInput, NetworkSpec, Resized, Resources

SIDE = 224
WIDTH = 768
# One row per call: int8 takes its ranges from the whole call, so a row's result would depend on its neighbours.
SPEC = NetworkSpec(
    f"{__package__}.siglip_network:PictureTower", ("siglip",), (NetworkInput((SIDE, SIDE, 3)),), 1, int8=True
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
