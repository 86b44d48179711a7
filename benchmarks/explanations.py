"""Whether explanations are faithful: do contributions rebuild the scores, and do maps point at what counts?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from benchmarks.coco_people import coco_frames
from benchmarks.command import cache_option, data_argument, print_table, recipe_run
from emocore import Person, Pipeline
from emocore.evaluation.metrics import bootstrap_interval
from emocore.plugin import Analysis, Resources
from emocore.scores import softmax
from emocore_plugins.explain.occlusion import Probe, context_probe, face_probe, leaning, occlusion_map, spread_over
from emocore_plugins.explain.pictures import CONTEXT_GRID, FACE_GRID
from emocore_plugins.shared import face_network
from emocore_plugins.shared.emotic import CachedEmbeddings
from emocore_plugins.shared.framing import SIDE, face_crop, framed
from emocore_plugins.shared.head import Head
from emocore_plugins.shared.siglip import PictureEmbedder
from emocore_plugins.shared.siglip_cache import CachingResources

BLANKED = 0.2  # of the area
RANDOM_DRAWS = 2
Case = tuple[Probe, dict[str, np.ndarray]]  # and its maps, by method


def blanked(probe: Probe, heat: np.ndarray) -> np.ndarray:
    """The hottest pixels in the area's mean colour, which is not how the occlusion map hides them."""
    hottest = np.argsort(np.where(probe.area, -heat, np.inf), axis=None, kind="stable")
    picture = probe.picture.copy()
    picture.reshape(-1, 3)[hottest[: round(BLANKED * probe.area.sum())]] = probe.picture[probe.area].mean(0)
    return picture


def random_drop(probe: Probe, seed: int) -> float:
    grids = np.random.default_rng(seed).random((RANDOM_DRAWS, 4, 4))
    return float(np.mean([drop(probe, spread_over(grid, probe.area)) for grid in grids]))


def drop(probe: Probe, heat: np.ndarray) -> float:
    before, after = probe.score([probe.picture, blanked(probe, heat)])
    return 100 * (before - after)


def deletion_rows(modality: str, cases: Iterable[Case]) -> Iterator[list[str]]:
    drops: dict[str, list[float]] = {}
    for seed, (probe, maps) in enumerate(cases):
        for method, heat in maps.items():
            drops.setdefault(method, []).append(drop(probe, heat))
        drops.setdefault("random", []).append(random_drop(probe, seed))
    for method, values in drops.items():
        gains = np.subtract(values, drops["random"])
        low, high = bootstrap_interval(lambda rows, gains=gains: gains[rows].mean(), len(gains))
        versus = ["", ""] if method == "random" else [f"{low:.1f} to {high:.1f}", f"{(gains > 0).mean():.0%}"]
        yield [modality, str(len(values)), method, f"{np.mean(values):.1f}", *versus]


def face_cases(analyses: Iterable[Analysis], resources: Resources) -> Iterator[Case]:
    model, fitted = face_network.load(resources.file("face")).eval(), resources.arrays("face-calibration")
    for analysis in analyses:
        modality = analysis.modalities["face"]
        for row, person in zip(analysis.batch.rows, analysis.results[0].people, strict=True):
            if (label := person.modalities["face"].emotion) is None:
                continue
            region = framed(Head.of(row.figure.face.mesh), fitted["framing"])
            towards = fitted["weights"][:, modality.labels.index(label)] - fitted["weights"].mean(1)
            cam = grad_cam(model, face_crop(row.frame.image, region, grey=True).pixels(), towards)
            # Laid over the frame and cut out like the face itself, so that the two line up.
            laid = cv2.cvtColor(region.paste(cam, row.frame.width, row.frame.height), cv2.COLOR_GRAY2RGB)
            aligned = face_probe(modality, label, replace(row.frame, image=laid), row.figure.face).picture[..., 0]
            probe = face_probe(modality, label, row.frame, row.figure.face)
            yield probe, {"occlusion": occlusion_map(probe, *FACE_GRID), "Grad-CAM": aligned.astype(float)}


def grad_cam(model: torch.nn.Module, crop: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Of the last feature maps, for the given mix of the emotions' logits; from 0 to 255."""
    kept: list[torch.Tensor] = []
    with model.network.trunk.register_forward_hook(lambda _, __, maps: kept.append(maps)):
        logits, *_ = model(torch.tensor(crop[None], dtype=torch.float32))
    (gradient,) = torch.autograd.grad(logits[0, :-1] @ torch.tensor(towards, dtype=torch.float32), kept)
    cam = (gradient.mean((2, 3), keepdim=True) * kept[0]).sum(1)[0].detach().numpy()
    large = cv2.resize(cam, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return cv2.normalize(large, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def context_cases(analyses: Iterable[Analysis], resources: Resources) -> Iterator[Case]:
    from emocore_plugins.shared.siglip_network import PictureTower

    embedder, model = PictureEmbedder(resources), PictureTower(resources.file("siglip")).eval()
    attention: list[torch.Tensor] = []
    model.tower.head.attention.register_forward_hook(lambda _, __, outputs: attention.append(outputs[1]))
    for analysis in analyses:
        if scores := analysis.results[0].people[0].modalities["context"].scores:
            label = leaning(analysis.modalities["context"], scores)
            probe = context_probe(analysis.modalities["context"], label, analysis.batch.rows, embedder)
            with torch.inference_mode():
                model(torch.tensor(probe.picture[None], dtype=torch.float32))
            pooled = spread_over(attention.pop().reshape(14, 14).numpy(), np.ones_like(probe.area))
            yield probe, {"occlusion": occlusion_map(probe, *CONTEXT_GRID), "pooling attention": pooled}


def rebuilding_error(person: Person) -> float:
    pulls = [list(one.contribution.values()) for one in person.reasons.modalities.values() if one.contribution]
    rebuilt = softmax(np.log(list(person.reasons.prior.values())) + np.sum(pulls, 0))
    return float(np.abs(rebuilt - list(person.scores.values())).max())


@click.command()
@data_argument
@cache_option
@click.option("--faces", default=100, show_default=True)
@click.option("--scenes", default=20, show_default=True)
def main(data: Path, cache: Path, faces: int, scenes: int) -> None:
    """DATA holds lfw/, coco/ and emotic/."""
    run = recipe_run(data, cache)
    embeddings = CachedEmbeddings(run)
    with Pipeline(["face", "posture", "context", "body"], explainers=["explanation"]) as pipeline:
        cued = (replace(frame, cues=embeddings.cues(frame)) for frame in islice(coco_frames(data), scenes))
        analyses = [pipeline.session().analyse([frame]) for frame in cued]
    errors = [rebuilding_error(person) for one in analyses for person in one.results[0].people if person.reasons]
    print_table(["People", "Largest error of a score rebuilt from the record"], [[len(errors), f"{max(errors):.5f}"]])

    photos = sorted((data / "lfw" / "images").iterdir())
    with Pipeline(["face"], explainers=[]) as pipeline:
        portraits = map(pipeline.inspect, photos[:: len(photos) // faces][:faces])
        rows = list(deletion_rows("face", face_cases(portraits, pipeline.resources)))
    rows += deletion_rows("context", context_cases(analyses, CachingResources(run)))
    print_table(["Modality", "Cases", "Region", "Fall in score, points", "Beyond random, 95%", "Beats random"], rows)


if __name__ == "__main__":
    main()
