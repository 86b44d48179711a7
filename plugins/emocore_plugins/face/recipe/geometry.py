"""Fit `face_geometry`: `python -m emocore_plugins.face.recipe.geometry DATA`."""

from pathlib import Path

import click
import numpy as np
from PIL import Image
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.preprocessing import StandardScaler

from emocore.labels import EMOTIONS
from emocore.plugin import Resources
from emocore_plugins.face.geometry import shape_of
from emocore_plugins.face.recipe.diffusionfer import emotion_places, read_ratings
from emocore_plugins.perception.facemesh import MeshFitter


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """DATA holds diffusionfer/, and nothing else is read."""
    fitter, rows = MeshFitter(Resources()), []
    for face in read_ratings(data, "train").itertuples():
        image = np.asarray(Image.open(str(face.file)).convert("RGB"))
        for view in (image, np.ascontiguousarray(image[:, ::-1])):
            if (mesh := fitter.fit_cut_face(view)) is not None:
                rows.append((shape_of(mesh), EMOTIONS.index(face.label), face.dup_group))
    shapes, truth, groups = map(np.array, zip(*rows, strict=True))
    scaler = StandardScaler().fit(shapes)
    search = GridSearchCV(
        LogisticRegression(max_iter=2000), {"C": [0.01, 0.1, 1]}, scoring="neg_log_loss", cv=GroupKFold(4)
    )
    model = search.fit(scaler.transform(shapes), truth, groups=groups).best_estimator_
    weights = model.coef_.T / scaler.scale_[:, None]
    fitted = {
        "weights": weights,
        "bias": model.intercept_ - scaler.mean_ @ weights,
        "prior": np.bincount(truth) / len(truth),
        "dimensions": emotion_places(data),
    }
    target = Path(__file__).parents[1] / "weights" / "geometry.safetensors"
    save_file({name: np.ascontiguousarray(values, np.float64) for name, values in fitted.items()}, target)


if __name__ == "__main__":
    main()
