"""Face Mesh: 468 points in a region that holds one face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emocore.geometry import Region
from emocore.plugin import Crop, Resources

_SIDE = 192
MARGIN = 1.5  # the network expects a region this much larger than the face
_RIGHT_EYE, _LEFT_EYE = 33, 263  # outer corners
QUARTER_TURN = math.pi / 2
# Logits of the network's presence score. It fits a face that is upside down too, but seldom firmly.
_FAINT, FIRM, _BEYOND_DOUBT = -4.0, 8.0, 14.0
_CLEARLY_BETTER = 4.0


@dataclass(frozen=True)
class Fit:
    mesh: np.ndarray  # (468, 3)
    presence: float  # a logit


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

    def fit(self, places: Sequence[tuple[np.ndarray, Region]], least_logit: float = 0.0) -> list[Fit | None]:
        """A mesh for each region of a picture, or None where the network sees no face."""
        if not places:
            return []
        points, presence = self._network([Crop(image, region, _SIDE, extend=True) for image, region in places])
        return [
            Fit(region.placed(mesh.reshape(-1, 3), _SIDE), logit.item()) if logit.item() > least_logit else None
            for (_, region), mesh, logit in zip(places, points, presence, strict=True)
        ]

    def settle(self, image: np.ndarray, regions: Sequence[Region], least_logit: float = _FAINT) -> list[Fit | None]:
        """Fit from rough regions, then again from where the points fell."""
        rough = self.fit([(image, region) for region in regions], least_logit)
        refined = iter(self.fit([(image, mesh_region(fit.mesh)) for fit in rough if fit]))
        return [fit and next(refined) for fit in rough]

    def right_way_up(self, image: np.ndarray, fit: Fit, turns: Sequence[int] = (2,)) -> Fit:
        """This fit, or a clearly better one some quarter turns away."""
        if fit.presence >= _BEYOND_DOUBT:
            return fit
        region = mesh_region(fit.mesh)
        rivals = self.settle(image, [replace(region, angle=region.angle + turn * QUARTER_TURN) for turn in turns], 0.0)
        best = max(filter(None, rivals), key=lambda rival: rival.presence, default=fit)
        return best if best.presence >= max(FIRM, fit.presence + _CLEARLY_BETTER) else fit

    def fit_cut_face(self, image: np.ndarray) -> Fit | None:
        """The mesh of a picture that is one face, cut out tightly or loosely, and any way up."""
        height, width = image.shape[:2]

        def fitted(margin: float, angle: float) -> Fit | None:
            return self.settle(image, [Region(width / 2, height / 2, margin * max(width, height), angle)])[0]

        for margin, angle in ((MARGIN, 0), (1.0, 0), (1.3, 0.6), (1.3, -0.6)):
            if fit := fitted(margin, angle):
                return self.right_way_up(image, fit, (1, 2, 3))
        turned = (fitted(1.3, turn * QUARTER_TURN) for turn in (1, 3, 2))
        return next((fit for fit in turned if fit and fit.presence >= FIRM), None)
