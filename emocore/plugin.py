"""Everything that a plugin's components need, in one import."""

from emocore.core.batch import Batch, Row
from emocore.core.components import Analysis, Explainer, Fusion, Modality, Options, Provider, Readings
from emocore.core.evidence import Evidence, Verdict
from emocore.core.measures import Measure
from emocore.core.memory import Held, TrackMemory
from emocore.cues import COCO_JOINTS, VISIBLE, Absent, Face, Figure, Pose, Sound
from emocore.files import expanded, replacing
from emocore.media.frames import Frame, tick
from emocore.media.sound import Resampler
from emocore.results.record import (
    COCO_BONES,
    Anomaly,
    AverageEmotion,
    Group,
    Influence,
    ModalityResult,
    Part,
    Person,
    Picture,
    Reasons,
    Scene,
    Scores,
    Shares,
    named,
)
from emocore.runtime.crops import LUMA, Crop, Cut, Resized
from emocore.runtime.network import Network, NetworkInput, NetworkSpec
from emocore.runtime.resources import Resources
from emocore.trained.folder import Origin, mismatch
from emocore.trained.heads import Inputs, Learned, TrainableFusion
from emocore.trained.network import NetworkModality, Sample
from emocore.trained.space import LabelledRows, LabelSpace, Scale

__all__ = [
    "COCO_BONES", "COCO_JOINTS", "LUMA", "VISIBLE", "Absent", "Analysis", "Anomaly", "AverageEmotion", "Batch", "Crop",
    "Cut", "Evidence", "Explainer", "Face", "Figure", "Frame", "Fusion", "Group", "Held", "Influence", "Inputs",
    "LabelSpace", "LabelledRows", "Learned", "Measure", "Modality", "ModalityResult", "Network", "NetworkInput",
    "NetworkModality", "NetworkSpec", "Options", "Origin", "Part", "Person", "Picture", "Pose", "Provider", "Readings",
    "Reasons", "Resampler", "Resized", "Resources", "Row", "Sample", "Scale", "Scene", "Scores", "Shares", "Sound",
    "TrackMemory", "TrainableFusion", "Verdict", "expanded", "mismatch", "named", "replacing", "tick",
]  # fmt: skip
