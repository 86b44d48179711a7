"""The small arrays around the face network: framing, the head pose's correction, calibration, valence and arousal."""

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import HuberRegressor, Ridge

from emocore.labels import EMOTIONS
from emocore.scores import softmax
from emocore.training.recipes import RecipeRun, temperature
from emocore_plugins.face.ratings import strength_signs
from emocore_plugins.face.reader import FaceReader
from emocore_plugins.shared.anchors import RATINGS
from emocore_plugins.shared.face_sets import Faces, one_hot
from emocore_plugins.shared.ferplus import read_split
from emocore_plugins.shared.framing import SIDE, placement
from emocore_plugins.shared.picture_sets import NEGATIVE, allowed_by, among

_FRAMING_FACES = 1000
_PHOTO_VIEWS = [0, 3]
_SAY = {"fer": 0.55, "nhfi": 0.12, "portraits": 0.08, "genki": 0.05, "mtfl": 0.2}  # each validation set's, in the fit
_SHARPNESS = 2.5  # brings the expected score of the right answer near to the accuracy
_MIXING_COST = 0.02
_PLEASANTNESS = among("happy") - NEGATIVE
_EXPRESSIVE = ~np.isin(EMOTIONS, "neutral")
_FEW_FACES = 100  # an emotion with so many keeps half of its own level of arousal


def framing_of(run: RecipeRun) -> np.ndarray:
    """Where FER's pictures lie around the head."""
    heads = [head for head in Faces.of(run, "fer", "train", _FRAMING_FACES).heads if head]
    placements = np.array([placement(head, SIDE) for head in heads])
    lines = [HuberRegressor().fit([[head.yaw] for head in heads], column) for column in placements.T]
    # By symmetry, only the sideways offset can follow the yaw, and it is zero for a face that looks ahead.
    return np.array([[0, lines[1].intercept_, lines[2].intercept_], [lines[0].coef_[0], 0, 0]])


def make(run: RecipeRun) -> None:
    reader, framing = FaceReader(run.resources()), framing_of(run)

    def logits_of(faces: Faces) -> np.ndarray:
        return reader.read(faces.views(framing, _PHOTO_VIEWS))[0][:, : len(EMOTIONS)].astype(np.float64)

    sets = {name: validation_faces(run, name) for name in _SAY}
    logits = {name: logits_of(faces) for name, (faces, _) in sets.items()}
    counts = [_SAY[name] * _row_shares(faces, allowed) for name, (faces, allowed) in sets.items()]
    labels = [allowed for _, allowed in sets.values()]
    weights, bias = _most_accurate(*map(np.concatenate, (list(logits.values()), labels, counts)))
    # How sure to be is learnt from FER+ alone, where ten people voted on each face.
    votes = sets["fer"][1].astype(np.float64)
    factor, _ = temperature(logits["fer"] @ weights + bias, votes, np.ones(len(votes)))
    weights, bias = factor * weights, factor * bias
    rated = Faces.of(run, "diffusionfer", "train")
    rated = rated[rated.has_mesh]
    fitted = {
        "framing": framing,
        "pose_curves": _pose_curves(run),
        "photo_views": np.array(_PHOTO_VIEWS),
        "weights": weights,
        "bias": bias,
        "prior": softmax(logits["fer"] @ weights + bias).mean(0),
    }
    run.save("face-calibration", fitted | _ratings(rated, softmax(logits_of(rated) @ weights + bias)))


def validation_faces(run: RecipeRun, name: str) -> tuple[Faces, np.ndarray]:
    """The faces that have a label, and (N, 7) the emotions that it allows."""
    faces = Faces.of(run, name, "val")
    if name == "fer":
        split = read_split(run.data / name, "val")
        allowed = np.eye(len(EMOTIONS), dtype=bool)[split.votes.argmax(1)] & split.has_top_vote[:, None]
    elif "smile" in faces.table:
        allowed = allowed_by(faces.table) > 0
    else:
        allowed = one_hot(faces.table) > 0
    kept = allowed.any(1) & faces.has_mesh
    return faces[kept], allowed[kept]


def _row_shares(faces: Faces, allowed: np.ndarray) -> np.ndarray:
    """As each set is scored: FER+ on its clear labels, smiles as they come, and the others with balanced classes."""
    if "clear_label" in faces.table:
        counts = faces.table.clear_label.notna().to_numpy(np.float64)
    else:
        counts = np.ones(len(allowed)) if "smile" in faces.table else allowed @ (1 / allowed.sum(0).clip(1))
    return counts / counts.sum()


def _most_accurate(logits: np.ndarray, allowed: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights (7, 7) near the identity, and a bias. The sets differ too much in their classes to share a likelihood."""
    size = logits.shape[1]

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.eye(size) + flat[size:].reshape(size, size), flat[:size]

    def loss(flat: np.ndarray) -> float:
        weights, bias = unpacked(flat)
        right = (softmax(_SHARPNESS * (logits @ weights + bias)) * allowed).sum(1)
        return _MIXING_COST * np.square(flat[size:]).sum() - counts @ right

    return unpacked(minimize(loss, np.zeros(size + size * size), method="L-BFGS-B").x)


def _pose_curves(run: RecipeRun) -> np.ndarray:
    """Odd cubics from the mesh's yaw and pitch to the true ones. GENKI has the small turns, Pointing the large."""
    web, posed = Faces.of(run, "genki", "val"), Faces.of(run, "pointing", "train")
    web, posed = web[web.has_mesh], posed[posed.has_mesh]
    angles, curves = posed.table.assign(yaw=-posed.table.pan, pitch=posed.table.tilt), []
    for axis, other in (("yaw", "pitch"), ("pitch", "yaw")):
        level = angles[other].abs() <= 30
        seen = np.array([getattr(head, axis) for head in web.heads + posed[level].heads])
        truth = np.radians(np.r_[web.table[axis], angles[axis][level]])
        (cubic, linear), *_ = np.linalg.lstsq(np.c_[seen**3, seen], truth)
        curves.append([cubic, 0, linear, 0])
    return np.array(curves)


def _ratings(faces: Faces, scores: np.ndarray) -> dict[str, np.ndarray]:
    """Each emotion's mean rating, and how ratings follow the signs of strength among the faces of one emotion."""
    labels, ratings = one_hot(faces.table), faces.table[RATINGS].to_numpy()
    signs = np.array([strength_signs(one, mesh) for one, mesh in zip(scores, faces.meshes, strict=True)])
    places, usual = (labels.T @ values / labels.sum(0)[:, None] for values in (ratings, signs))
    slopes, spread = np.zeros((len(EMOTIONS), signs.shape[1], len(RATINGS))), signs.std(0) + 1e-6

    # Most emotions have too few faces for slopes of their own: strength deepens the valence, whichever its sign.
    design = (labels @ _PLEASANTNESS)[:, None] * (signs - labels @ usual) / spread
    line = Ridge(10, fit_intercept=False, positive=True).fit(design, (ratings - labels @ places)[:, 0])
    slopes[..., 0] = np.outer(_PLEASANTNESS, line.coef_ / spread)

    # Arousal follows strength across the emotions too. The rated sad faces are all subdued, unlike someone who sobs.
    expressive = labels[:, _EXPRESSIVE].any(1)
    line = Ridge(1).fit(np.c_[signs / spread, labels / _FEW_FACES**0.5][expressive], ratings[expressive, 1])
    places[_EXPRESSIVE, 1] = line.predict(np.c_[usual / spread, np.eye(len(EMOTIONS)) / _FEW_FACES**0.5])[_EXPRESSIVE]
    slopes[_EXPRESSIVE, :, 1] = line.coef_[: len(spread)] / spread
    return {"dimensions": places, "usual_signs": usual, "slopes": slopes}
