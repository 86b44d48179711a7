"""Pictures to unit vectors, in the space that SigLIP shares between pictures and text."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from emocore.plugin import NetworkInput, NetworkSpec, Resources

SIDE = 224
WIDTH = 768
# One row per call: int8 takes its ranges from the whole call, so a row's result would depend on its neighbours.
SPEC = NetworkSpec(
    f"{__package__}.siglip_network:PictureTower", ("siglip",), (NetworkInput((SIDE, SIDE, 3)),), 1, int8=True
)


def squeezed(picture: np.ndarray) -> np.ndarray:
    """The picture as the network sees it: square, whatever its shape."""
    return np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BICUBIC, reducing_gap=3))


class PictureEmbedder:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.network(SPEC)

    def embed(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """Unit vectors (N, 768) for one or more RGB uint8 pictures of any sizes."""
        (vectors,) = self._network(np.stack([squeezed(picture) for picture in pictures]))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
