"""How often `summary --synchrony` calls made-up pairs in step: `python -m benchmarks.synchrony`."""

import numpy as np
from scipy.signal import lfilter
from tabulate import tabulate

from emocore.analysis.correlation import peak_correlation
from emocore.analysis.synchrony import MAX_LAG_S

_RATE_HZ, _PAIRS, _LAG = 10, 300, 8


def drifting(rng: np.random.Generator, length_s: int, memory_s: float) -> np.ndarray:
    """Noise that forgets its past over `memory_s`."""
    warm_up = round(5 * memory_s * _RATE_HZ)
    noise = rng.normal(size=length_s * _RATE_HZ + warm_up)
    return lfilter([1], [1, -np.exp(-1 / (memory_s * _RATE_HZ))], noise)[warm_up:]


def rates(length_s: int, memory_s: float, r: float) -> tuple[float, float]:
    """The share with p of 0.05 or less, and that whose lag is right to 0.2 s."""
    rng, peaks = np.random.default_rng(0), []
    for _ in range(_PAIRS):
        leader, own = (drifting(rng, length_s + 1, memory_s) for _ in range(2))
        follower = r * np.roll(leader, _LAG) + (1 - r**2) ** 0.5 * own
        peaks.append(peak_correlation(leader[_RATE_HZ:], follower[_RATE_HZ:], round(MAX_LAG_S * _RATE_HZ)))
    return np.mean([peak.p <= 0.05 for peak in peaks]), np.mean([abs(peak.lag - _LAG) <= 2 for peak in peaks])


if __name__ == "__main__":
    cases = [(60, 1), (300, 1), (60, 10)]
    rows = [(*case, rates(*case, 0)[0], *rates(*case, 0.5)) for case in cases]
    print(tabulate(rows, ("Seconds", "Memory, s", "Unrelated: p ≤ 0.05", "r = 0.5: p ≤ 0.05", "Lag right"), "github"))
