"""The weights of `mcaer`, from the labelled people."""

from typing import cast

import numpy as np
import torch

from emocore.plugin import Absent, NetworkModality
from emocore.training.architecture import Architecture
from emocore.training.recipes import SEED, RecipeRun, designed
from emocore_plugins.shared.people import CLOSE_UPS, PLAIN, People, labelled_people
from emocore_plugins.shared.person_network_fit import Examples, examples_for, fitted, fixed_of, untrained

_FACE_SHARE = 0.7  # of the weight of the whole people
_UNREAD = np.zeros((32, 32, 3), np.uint8)  # small, so that the other streams cost little


def close_ups(
    run: RecipeRun, modality: NetworkModality, network: Architecture, people: People
) -> tuple[torch.Tensor, People]:
    """Those in which a face is found, and what the frozen part of the face stream makes of them."""
    faces, found = [], []
    photos = People([photo for photo in people.photos if photo.source in CLOSE_UPS and photo.version == PLAIN])
    for photo, analysis in zip(photos.photos, photos.analyses(run, ["face", "posture"]), strict=True):
        (sample,) = modality.samples(analysis.batch)
        if not isinstance(sample, Absent) and analysis.batch.rows[0].figure.face:
            face, _, _, *rest = sample
            faces.append(fixed_of(network, [[face, _UNREAD, _UNREAD, *rest]])[0])
            found.append(photo)
    return torch.cat(faces), People(found)


def with_faces(whole: Examples, faces: torch.Tensor, owners: People) -> Examples:
    """The whole people, and copies of random ones with a close-up's face in the face stream, and its label.

    No portrait is at rest or surprised. Without these, the network calls anyone who sits in a studio upset.
    """
    chances = whole.weights / whole.weights.sum()
    copies = whole[np.random.default_rng(SEED).choice(len(chances), len(faces), p=chances)]
    _, context, body, present = copies.fixed
    present[:, 0] = 1
    weights = owners.weights * _FACE_SHARE * whole.weights.sum() / owners.weights.sum()
    unrated = np.full_like(copies.emotic, np.nan)
    swapped = Examples([faces, context, body, present], owners.shares, unrated, weights, copies.groups)
    return Examples.joined([whole, swapped])


@designed
def make(run: RecipeRun) -> None:
    people = labelled_people(run)
    with run.pipeline("mcaer") as pipeline:
        modality = cast(NetworkModality, pipeline.assembly.modalities["mcaer"])
        network = untrained(run, modality)
        whole = examples_for(run, modality, network, people)
        examples = with_faces(whole, *close_ups(run, modality, network, people))
    run.path("mcaer").write_bytes(fitted(run, network, examples).serialised())
