"""The weights of the smile and the brows, and every measure's correction for the head's turn.

Pointing'04 shows each person at many angles with one expression. Whatever differs among a person's pictures there is
drift: the fits are penalised for it, and what remains is subtracted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from sklearn.linear_model import HuberRegressor, LogisticRegression, Ridge

from emocore.training.recipes import RecipeRun
from emocore_plugins.movements.eyes import EyeReader
from emocore_plugins.movements.modality import lip_gap, turn_terms
from emocore_plugins.movements.regions import BROWS, MOUTH, FaceRegion, colour_step
from emocore_plugins.shared.face_sets import Faces
from emocore_plugins.shared.facemesh import MeshFitter
from emocore_plugins.shared.head import Head, frontal

_FER_FACES, _POSING_FACES = 14_000, 1200
_MOST_GAIN = 3  # of the gaze; more would mostly enlarge noise
_FAR_SIDE = 56  # pixels of a copy that stands for a head further away
_RIDGE, _STEADINESS = 20, 1000
_AT_REST, _SHOWN = 0.1, 0.7  # what the median face without a movement, and with it, is to read


@dataclass(frozen=True)
class _Turns:
    """People who turn their heads and do nothing else."""

    faces: Faces
    terms: np.ndarray

    @classmethod
    def of(cls, run: RecipeRun) -> _Turns:
        near = Faces.of(run, "pointing", "train")
        near = near[(near.table.pan.abs() <= 60) & (near.table.tilt.abs() <= 30)]
        far = [cv2.resize(one, (_FAR_SIDE, _FAR_SIDE), interpolation=cv2.INTER_AREA) for one in near.pictures]
        pictures = [*near.pictures, *(np.ascontiguousarray(one[:, ::-1]) for one in far)]
        meshes = [fit.mesh if fit else None for fit in map(MeshFitter(run.bundled).fit_cut_face, pictures[len(far) :])]
        faces = _meshed(Faces(pd.concat([near.table] * 2, ignore_index=True), pictures, near.meshes + meshes, True))
        return cls(faces, np.array([turn_terms(Head.of(mesh)) for _, mesh in _pairs(faces)]))

    def within_people(self, values: np.ndarray) -> np.ndarray:
        return values - pd.DataFrame(values).groupby(self.faces.table.subject).transform("mean").to_numpy().reshape(
            values.shape
        )

    def drift(self, values: np.ndarray, *, is_sideways: bool = False) -> np.ndarray:
        """The weights of `turn_terms`. Only terms that a mirror treats as it treats the measure get one."""
        is_odd = turn_terms(Head(np.zeros(2), 1, -0.5, 0.5, 0)) < 0
        terms = self.within_people(self.terms) * (is_odd == is_sideways)
        return Ridge(0.1, fit_intercept=False).fit(terms, self.within_people(values)).coef_


def make(run: RecipeRun) -> None:
    turns, genki = _Turns.of(run), _meshed(Faces.of(run, "genki", "train"))
    fer = _meshed(Faces.of(run, "fer", "train", _FER_FACES))
    # With these, a brow's measure meets other expressions, and the opposite movement, as faces without its own.
    fer = fer[fer.table.clear_label.isin(["neutral", "happy", "surprise", "angry"])]
    fer = fer[fer.table.groupby("clear_label").cumcount() < 1500]
    label, brows, mouths = fer.table.clear_label.to_numpy(str), _described(BROWS, fer), _described(MOUTH, genki)
    smiles = genki.table.smile.to_numpy() == 1
    parts = {
        "smile": _strength(MOUTH, mouths, smiles, ~smiles, turns),
        "brow_raise": _strength(BROWS, brows, label == "surprise", label == "neutral", turns),
        "brow_lower": _strength(BROWS, brows, label == "angry", label == "neutral", turns),
        "covered": _covering(run, (genki, fer, turns.faces)),
        "mouth_open": {"drift": turns.drift(np.array([lip_gap(frontal(mesh)) for _, mesh in _pairs(turns.faces)]))},
        **_eyes(run, turns, genki),
    }
    fitted = {f"{name}.{key}": np.atleast_1d(one) for name, part in parts.items() for key, one in part.items()}
    run.save("movements", {key: one.astype(np.float64) for key, one in fitted.items()})


def _strength(
    region: FaceRegion, rows: np.ndarray, shown: np.ndarray, at_rest: np.ndarray, turns: _Turns
) -> dict[str, np.ndarray]:
    turned = _described(region, turns.faces)
    residue = turns.within_people(turned)
    steadiness = _STEADINESS * residue.T @ residue / len(residue)
    weights, _ = _penalised_fit(rows, shown, np.diag(_RIDGE * _spreads(region, rows) ** 2) + steadiness)
    # A classifier is sure of any plain smile. This scale leaves room above it, so that strengths can be compared.
    low, high = (np.median(rows[some] @ weights) for some in (at_rest, shown))
    rest_logit, shown_logit = (np.log(share / (1 - share)) for share in (_AT_REST, _SHOWN))
    gain = (shown_logit - rest_logit) / (high - low)
    return {"weights": gain * weights, "bias": rest_logit - gain * low, "drift": turns.drift(gain * turned @ weights)}


def _covering(run: RecipeRun, bare: Sequence[Faces]) -> dict[str, np.ndarray]:
    masks = _meshed(Faces.of(run, "masks", "train"))
    mouths = np.vstack([_described(MOUTH, faces) for faces in (masks, *bare)])
    colours = np.array([colour_step(*pair) for faces in (masks, *bare) for pair in _pairs(faces)])
    covered = np.pad(masks.table["mask"] == 1, (0, len(mouths) - len(masks.table)))
    spreads = np.r_[_spreads(MOUTH, mouths), colours.std(0) / 2 + 1e-4]
    weights, bias = _penalised_fit(np.hstack([mouths, colours]), covered, np.diag(2 * spreads**2))
    return {"weights": weights, "bias": np.array(bias)}


def _eyes(run: RecipeRun, turns: _Turns, posing: Faces) -> dict[str, dict[str, np.ndarray]]:
    """People who pose for a photo look at the camera, so their eyes turn as far as their head, the other way."""
    reader, posing = EyeReader(run.bundled), posing[posing.table.index < _POSING_FACES]
    turned, posed = (
        pd.DataFrame(map(vars, reader.read(_pairs(faces))))[["opening", "yaw", "pitch"]]
        for faces in (turns.faces, posing)
    )
    heads = [Head.of(mesh) for _, mesh in _pairs(posing)]
    parts = {"eye_open": {"drift": turns.drift(np.log(turned.opening.to_numpy().clip(min=0.1)))}}
    for axis in ("yaw", "pitch"):
        drift = turns.drift(turned[axis].to_numpy(), is_sideways=axis == "yaw")
        seen = posed[axis].to_numpy() - np.array([turn_terms(head) for head in heads]) @ drift
        line = HuberRegressor().fit([[-getattr(head, axis)] for head in heads], seen)
        gain = 1 / line.coef_.clip(1 / _MOST_GAIN, 1)
        parts[f"gaze_{axis}"] = {"drift": drift, "gain": gain, "bias": -gain * line.intercept_ * (axis == "pitch")}
    return parts


def _penalised_fit(rows: np.ndarray, truth: np.ndarray, penalty: np.ndarray) -> tuple[np.ndarray, float]:
    """Logistic regression that pays w' `penalty` w for its weights."""
    whitening, centre = np.linalg.inv(np.linalg.cholesky(penalty)).T, rows.mean(0)
    model = LogisticRegression(max_iter=1000).fit((rows - centre) @ whitening, truth)
    weights = whitening @ model.coef_[0]
    return weights, float(model.intercept_[0] - centre @ weights)


def _spreads(region: FaceRegion, rows: np.ndarray) -> np.ndarray:
    """The creases are many and noisy, so they share one, and a large one."""
    spreads, points = rows.std(0) + 1e-4, 2 * len(region.left)
    spreads[points:] = 2 * spreads[points:].mean()
    return spreads


def _described(region: FaceRegion, faces: Faces) -> np.ndarray:
    return np.array([region.describe(image, mesh, frontal(mesh)) for image, mesh in _pairs(faces)])


def _meshed(faces: Faces) -> Faces:
    return faces[faces.has_mesh]


def _pairs(faces: Faces) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(image, mesh) for image, mesh in zip(faces.pictures, faces.meshes, strict=True) if mesh is not None]
