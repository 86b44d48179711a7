"""Everything that a plugin's components need, in one import."""

from emocore.batch import Batch, Frame, Row
from emocore.components import Analysis, Explainer, Fusion, Modality, Options, Provider, Readings
from emocore.cues import Absent, Face, Figure, Pose
from emocore.evidence import Evidence, Verdict
from emocore.memory import Held, TrackMemory, tick
from emocore.runtime.cuts import Crop, Cut, Resized
from emocore.runtime.network import Network, NetworkInput, NetworkSpec
from emocore.runtime.resources import Resources
from emocore.training.network_modality import NetworkModality, Sample

__all__ = [
    "Absent", "Analysis", "Batch", "Crop", "Cut", "Evidence", "Explainer", "Face", "Figure", "Frame", "Fusion", "Held",
    "Modality", "Network", "NetworkInput", "NetworkModality", "NetworkSpec", "Options", "Pose", "Provider", "Readings",
    "Resized", "Resources", "Row", "Sample", "TrackMemory", "Verdict", "tick",
]  # fmt: skip
