"""Face Mesh: 468 points in a region that holds one face."""

import math
from collections.abc import Sequence

import numpy as np

from emocore.geometry import Region
from emocore.plugin import Crop, Resources

_SIDE = 192
MARGIN = 1.5  # the network expects a region this much larger than the face
_RIGHT_EYE, _LEFT_EYE = 33, 263  # outer corners


def mesh_box(mesh: np.ndarray) -> np.ndarray:
    x, y = mesh[:, 0], mesh[:, 1]
    return np.array([x.min(), y.min(), x.max(), y.max()], np.float64)


def mesh_region(mesh: np.ndarray) -> Region:
    """Where to look for this face next."""
    across, down, _ = (mesh[_LEFT_EYE] - mesh[_RIGHT_EYE]).tolist()
    return Region.around(mesh_box(mesh), MARGIN, math.atan2(down, across))


class MeshFitter:
    def __init__(self, resources: Resources) -> None:
        self._network = resources.tflite("face-mesh")

    def fit(self, image: np.ndarray, regions: Sequence[Region], least_logit: float = 0.0) -> list[np.ndarray | None]:
        """A mesh for each region, or None where the network sees no face."""
        return self.fit_each([(image, region) for region in regions], least_logit)

    def fit_each(
        self, places: Sequence[tuple[np.ndarray, Region]], least_logit: float = 0.0
    ) -> list[np.ndarray | None]:
        """The same, with a picture for each region."""
        if not places:
            return []
        points, presence = self._network([Crop(image, region, _SIDE, extend=True) for image, region in places])
        return [
            region.placed(mesh.reshape(-1, 3), _SIDE) if logit.item() > least_logit else None
            for (_, region), mesh, logit in zip(places, points, presence, strict=True)
        ]

    def settle(self, image: np.ndarray, regions: Sequence[Region]) -> list[np.ndarray | None]:
        """Fit from rough regions, then again from where the points fell."""
        rough = self.fit(image, regions, least_logit=-4.0)
        refined = iter(self.fit(image, [mesh_region(mesh) for mesh in rough if mesh is not None]))
        return [None if mesh is None else next(refined) for mesh in rough]

    def fit_cut_face(self, image: np.ndarray) -> np.ndarray | None:
        """The mesh of a picture that is one face, cut out tightly or loosely, and upright or tilted."""
        height, width = image.shape[:2]
        for margin, turn in ((MARGIN, 0), (1.0, 0), (1.3, 0.6), (1.3, -0.6)):
            mesh = self.settle(image, [Region(width / 2, height / 2, margin * max(width, height), turn)])[0]
            if mesh is not None:
                return mesh
        return None
