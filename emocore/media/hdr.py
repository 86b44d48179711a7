"""HDR frames as an ordinary screen shows them.

PyAV's FFmpeg has no `zscale`, which its `tonemap` filter needs. Its `scale` filter takes seconds to start on each file,
and either clips a bright face or darkens the whole picture. So the curves of ITU-R BT.2100 are applied here, as tables.
"""

from functools import cache

import cv2
import numpy as np

_PQ, _HLG, _BT709, _DISPLAY_P3 = 16, 18, 1, 12  # codes of ITU-T H.273, which FFmpeg and photo formats share
HDR_CURVES = (_PQ, _HLG)
_WHITE_NITS, _PEAK_NITS = 203, 1000  # a white shirt, by ITU-R BT.2408, and the brightest light that is told apart
_KNEE = 0.6  # as a share of white: light below it is kept as it is
_GAMMA = 2.4  # of ordinary video
_LEVELS = 2**16

_FROM_BT2020 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_FROM_P3 = np.array([[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]])
_TO_BT709: dict[int, np.ndarray] = {_BT709: np.eye(3), _DISPLAY_P3: _FROM_P3}


def tone_mapped(signal: np.ndarray, curve: int, primaries: int) -> np.ndarray:
    """(H, W, 3) RGB, from uint16 to uint8."""
    light = cv2.transform(cv2.LUT(signal, _to_light(curve)), _TO_BT709.get(primaries, _FROM_BT2020))
    return cv2.LUT(light, _to_screen())


@cache
def _to_light(curve: int) -> np.ndarray:
    signal = np.linspace(0, 1, _LEVELS)
    if curve == _PQ:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = _PEAK_NITS * scene**1.2  # on each channel, where the standard takes the luminance; skin differs little
    return (np.minimum(nits / _PEAK_NITS, 1) * (_LEVELS - 1)).round().astype(np.uint16)


@cache
def _to_screen() -> np.ndarray:
    light = np.linspace(0, _PEAK_NITS / _WHITE_NITS, _LEVELS)
    over = np.maximum(light - _KNEE, 0)
    shown = light - over + over / (1 + over / (1 - _KNEE))
    return (255 * shown ** (1 / _GAMMA)).round().astype(np.uint8)
