"""The weights of EMERSK's posture network, from the labelled people."""

from typing import cast

from emocore.plugin import NetworkModality
from emocore.training.recipes import RecipeRun, designed
from emocore_plugins.shared.people import labelled_people
from emocore_plugins.shared.person_network_fit import examples_for, fitted, untrained


@designed
def make(run: RecipeRun) -> None:
    with run.pipeline("posture", options={"posture": {"architecture": "emersk"}}) as pipeline:
        modality = cast(NetworkModality, pipeline.assembly.modalities["posture"])
        network = untrained(run, modality)
        examples = examples_for(run, modality, network, labelled_people(run))
    run.path("posture-emersk").write_bytes(fitted(run, network, examples).serialised())
