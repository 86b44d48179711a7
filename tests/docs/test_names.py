"""What the manual shows can be imported, and so can what an earlier release's manual showed."""

import pkgutil
import re

import pytest

from tests.docs.test_docs import PAGES

RELEASED = {
    "emocore": "EmocoreError Failure InputError Pipeline Result SAMPLE_PHOTO evaluate read_config read_dataset "
    "read_records to_dataframe train",
    "emocore.cues": "COCO_JOINTS VISIBLE Absent Face Figure Pose",
    "emocore.drawing": "draw",
    "emocore.drawing.annotator": "Annotator",
    "emocore.errors": "EmocoreError InputError ModelError PluginError UsageError",
    "emocore.geometry": "Region",
    "emocore.hooks": "Announcement hookimpl",
    "emocore.labels": "CATEGORIES DIMENSIONS EMOTIONS",
    "emocore.outputs.dataframe": "to_dataframe",
    "emocore.outputs.reading": "read_records",
    "emocore.plugin": "Absent Analysis Batch Crop Cut Evidence Explainer Face Figure Frame Fusion Held Modality "
    "Network NetworkInput NetworkModality NetworkSpec Options Pose Provider Readings Resized Resources Row Sample "
    "TrackMemory Verdict tick",
    "emocore.results.record": "Failure Person Result",
    "emocore.scores": "sigmoid softmax",
    "emocore.testing": "contract_checks",
    "emocore.training.architecture": "Architecture Design",
    "emocore.training.examples": "Dataset Example",
    "emocore.training.fusing": "TrainableFusion",
    "emocore_plugins.group.folders": "fit_folders",
    "emocore_plugins.group.graph": "as_network",
    "emocore_plugins.group.model": "GroupModel.contributions",
    "emocore_plugins.group.place": "Recording average_of_place",
    "emocore_plugins.peri.cont_in": "ContIn",
}


def shown():
    for text in (page.read_text() for page in PAGES):
        for module, names in re.findall(r"^from (emocore(?:_plugins)?[\w.]*) import (.+)$", text, re.MULTILINE):
            yield from (f"{module}:{name}" for name in names.split(", "))
        yield from re.findall(r"`(emocore(?:_plugins)?(?:\.\w+)+)[`(]", text)


NAMES = {f"{module}:{name}" for module, names in RELEASED.items() for name in names.split()} | set(shown())


@pytest.mark.parametrize("name", sorted(NAMES))
def test_a_documented_name_can_be_imported(name):
    assert pkgutil.resolve_name(name) is not None
