"""The `lip_speech` cue: a linear model on how the mouth has moved in the last moments."""

from dataclasses import dataclass, replace

import numpy as np

from emocore.plugin import Absent, Batch, Face, Options, Provider, Resources, Row, TrackMemory
from emocore.scores import sigmoid
from emocore_plugins.movements.regions import MOUTH
from emocore_plugins.shared.head import frontal
from emocore_plugins.shared.readability import NO_MESH

_GRID_S = np.arange(-20, 1) / 25  # every video is resampled to these times before now
_FADING = np.exp(_GRID_S[:, None] / np.array([0.06, 0.2, 0.6]))  # averages over a sound, a syllable and a word or two
_STILL = 1.5e-3  # motion below this, in face widths a step, is all alike
_LONGEST_STEP_S = 0.14  # with fewer frames than that, syllables fall between them
_STEADY_POINTS = [1, 4, 6, 33, 133, 263, 362]
_PARTS = (slice(3, 17), slice(17, 209), slice(209, None))  # of a moment: the steady points, the lips' and nose's pixels
_STARTING, _GOING_ON = -0.25, 0.75  # added to the logit, so that a held vowel does not cut a sentence in two
# Added too. Quiet rules speech out, but a sound may be someone else's, so it only carries speech on.
_IN_QUIET, _CARRIED_ON = -3.0, 1.0


def moment_of(image: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    """What speech moves, and beside it what only noise and the head move. Pixels are scaled to vary as points do."""
    front = frontal(mesh)
    patch = MOUTH.patch(image, mesh, front)
    patch /= patch.mean() + 1
    height, gap = front[17, 1] - front[0, 1], front[14, 1] - front[13, 1]
    parts = (
        [height, height - gap, 0.1 * patch[10:19, 11:21].std()],
        0.5 * front[_STEADY_POINTS, :2].ravel(),
        0.01 * patch[8:20, 8:24].ravel(),
        0.01 * patch[:6, 6:26].ravel(),
    )
    return np.concatenate(parts, dtype=np.float32)


@dataclass(frozen=True)
class Window:
    """One person's latest moments."""

    times_s: np.ndarray
    moments: np.ndarray
    was_speaking: bool = False

    @classmethod
    def after(cls, earlier: Window | None, time_s: float, moment: np.ndarray) -> Window:
        if earlier is None:
            return cls(np.array([time_s]), moment[None])
        kept = earlier.times_s >= time_s + _GRID_S[0] - _LONGEST_STEP_S
        times_s, moments = np.append(earlier.times_s[kept], time_s), np.vstack([earlier.moments[kept], moment])
        return cls(times_s, moments, earlier.was_speaking)

    @property
    def shows_motion(self) -> bool:
        return len(self.times_s) > 1

    def motion(self) -> np.ndarray:
        """Speeds, accelerations, and how much of the movement opens or turns back. A held pose gives none."""
        place = np.interp(self.times_s[-1] + _GRID_S, self.times_s, np.arange(len(self.times_s)))
        before, after = self.moments[np.floor(place).astype(int)], self.moments[np.ceil(place).astype(int)]
        steps = np.diff(before + (place % 1)[:, None] * (after - before), axis=0)
        opening, closing = (_averages(np.maximum(sign * steps[:, :3], 0)) for sign in (1, -1))
        sizes = [
            _averages(_sizes(steps)),
            _averages(_sizes(np.diff(steps, axis=0))),
            opening,
            np.minimum(opening, closing),
        ]
        return np.vstack([np.log(np.vstack(sizes) + _STILL), np.arcsinh((opening - closing) / _STILL)]).ravel()


def _sizes(changes: np.ndarray) -> np.ndarray:
    return np.column_stack([np.abs(changes[:, :3]), *(np.sqrt(np.square(changes[:, part]).mean(1)) for part in _PARTS)])


def _averages(series: np.ndarray) -> np.ndarray:
    weights = _FADING[-len(series) :]
    return series.T @ weights / weights.sum(0)


def _in_context(logit: float, heard: bool | Absent, was_speaking: bool) -> float:
    logit += _GOING_ON if was_speaking else _STARTING
    if isinstance(heard, Absent):
        return logit
    return logit + _CARRIED_ON * was_speaking if heard else min(logit, 0) + _IN_QUIET


class LipSpeech(Provider):
    """Gives the chance that a person is speaking."""

    needs = ("face_mesh",)
    uses = ("sound_heard",)
    gives = ("lip_speech",)

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        self._fitted = resources.arrays("movements-speech")

    def new_memory(self) -> TrackMemory[Window]:
        return TrackMemory(_LONGEST_STEP_S)

    def provide(self, batch: Batch, memory: TrackMemory[Window]) -> dict[str, list[float | Absent]]:
        heard = batch.cues.get("sound_heard", [Absent("not listened to")] * len(batch.frames))
        paired = zip(batch.rows, batch.cues["face_mesh"], strict=True)
        return {"lip_speech": [self._chance(row, face, heard[row.frame_position], memory) for row, face in paired]}

    def _chance(
        self, row: Row, face: Face | Absent, heard: bool | Absent, memory: TrackMemory[Window]
    ) -> float | Absent:
        if (time_s := row.frame.time_s) is None:
            return Absent("needs video")
        if isinstance(face, Absent) or face.mesh is None:
            return face if isinstance(face, Absent) else NO_MESH
        window = Window.after(memory.get(row.figure.id, time_s), time_s, moment_of(row.frame.image, face.mesh))
        if not window.shows_motion:
            memory.put(row.figure.id, time_s, window)
            return Absent("no frame just before this one")
        logit = float(window.motion() @ self._fitted["weights"] + self._fitted["bias"].item())
        logit = _in_context(logit, heard, window.was_speaking)
        memory.put(row.figure.id, time_s, replace(window, was_speaking=logit >= 0))
        return float(sigmoid(np.array(logit)))
