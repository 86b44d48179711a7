"""What each modality costs, with the providers that only it may need."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from emocore.pipeline.assembly import PEOPLE, Assembly


class Stopwatch:
    """Times the providers and modalities of a pipeline that its owner does not share."""

    def __init__(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._seconds: dict[str, float] = defaultdict(float)
        for method, components in (("provide", assembly.providers), ("predict", assembly.modalities)):
            for name, component in components.items():
                setattr(component, method, self._timed(name, getattr(component, method)))

    def seconds(self, modalities: Collection[str]) -> float:
        """Spent so far on what a run of these modalities alone would need."""
        givers = {cue: name for name, provider in self._assembly.providers.items() for cue in provider.gives}
        cues = [PEOPLE, *(cue for name in modalities for cue in self._assembly.modalities[name].needs)]
        needed = set(modalities)
        while cues:
            if (name := givers[cues.pop()]) not in needed:
                needed.add(name)
                cues += self._assembly.providers[name].needs
        return sum(self._seconds[name] for name in needed)

    def _timed(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start = time.perf_counter()
            answer = method(*arguments)
            self._seconds[name] += time.perf_counter() - start
            return answer

        return timed
