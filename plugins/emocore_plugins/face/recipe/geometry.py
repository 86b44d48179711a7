"""The weights of `face_geometry`, from diffusionfer/ and nothing else."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.preprocessing import StandardScaler

from emocore.labels import EMOTIONS
from emocore.training.recipes import RecipeRun
from emocore_plugins.face.geometry import shape_of
from emocore_plugins.shared.face_sets import emotion_places, read_set
from emocore_plugins.shared.facemesh import MeshFitter


def make(run: RecipeRun) -> None:
    data, fitter, rows = run.data, MeshFitter(run.resources()), []
    table, pictures = read_set(data, "diffusionfer", "train")
    for face, image in zip(table.itertuples(), pictures, strict=True):
        for view in (image, np.ascontiguousarray(image[:, ::-1])):
            if fit := fitter.fit_cut_face(view):
                rows.append((shape_of(fit.mesh), EMOTIONS.index(face.label), face.dup_group))
    shapes, truth, groups = map(np.array, zip(*rows, strict=True))
    scaler = StandardScaler().fit(shapes)
    search = GridSearchCV(
        LogisticRegression(max_iter=2000), {"alpha": [100, 10, 1]}, scoring="neg_log_loss", cv=GroupKFold(4)
    )
    model = search.fit(scaler.transform(shapes), truth, groups=groups).best_estimator_
    weights = model.coef_.T / scaler.scale_[:, None]
    fitted = {
        "weights": weights,
        "bias": model.intercept_ - scaler.mean_ @ weights,
        "prior": np.bincount(truth) / len(truth),
        "dimensions": emotion_places(data),
    }
    run.save("face-geometry", {name: values.astype(np.float64) for name, values in fitted.items()})
