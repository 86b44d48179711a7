"""Times one warm pipeline on one input, stage by stage: `python -m benchmarks.speed.stages SETTINGS_JSON INPUT`."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from benchmarks.speed.rates import timed_pass, warm
from emocore.plugin import Network

spent: Counter[str] = Counter()


def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        started = time.perf_counter()
        answer = function(*arguments)
        spent[name] += time.perf_counter() - started
        return answer

    return call


def main(settings: str, source: str) -> None:
    """The figures hold only on one thread."""
    pipeline = warm(settings, source)
    for name, component in pipeline.assembly.components.items():
        method = next(one for one in ("provide", "predict", "fuse", "explain") if hasattr(component, one))
        setattr(component, method, timed(name, getattr(component, method)))
    Network.__call__ = timed("networks", Network.__call__)
    frames, elapsed = timed_pass(pipeline, source)
    in_networks = spent.pop("networks")
    figures = {
        "outside_networks": 1 - in_networks / elapsed,
        "stages_ms": {name: 1000 * seconds / frames for name, seconds in spent.most_common()},
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
