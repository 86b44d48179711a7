"""Times one warm pipeline on one input, stage by stage: `python -m benchmarks.speed.stages INPUT SETTINGS_JSON`."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any

from emocore import Pipeline
from emocore.plugin import Network

spent: Counter[str] = Counter()


def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        started = time.perf_counter()
        answer = function(*arguments)
        spent[name] += time.perf_counter() - started
        return answer

    return call


def main(source: str, settings: dict[str, Any]) -> None:
    pipeline = Pipeline(**settings).load()
    list(islice(pipeline.stream(source), 1))
    for name, component in pipeline.assembly.components.items():
        method = next(one for one in ("provide", "predict", "fuse", "explain") if hasattr(component, one))
        setattr(component, method, timed(name, getattr(component, method)))
    Network.__call__ = timed("networks", Network.__call__)
    started = time.perf_counter()
    frames = sum(1 for result in pipeline.stream(source) if result.model_dump_json())
    elapsed = time.perf_counter() - started
    in_networks = spent.pop("networks")
    figures = {
        "rate": frames / elapsed,
        "outside_networks": 1 - in_networks / elapsed,  # this and the stages hold only on one thread
        "stages_ms": {name: 1000 * seconds / frames for name, seconds in spent.most_common()},
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
