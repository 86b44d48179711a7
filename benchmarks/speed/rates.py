"""Times one warm pipeline on each input: `python -m benchmarks.speed.rates SETTINGS_JSON INPUT...`. Prints JSON."""

import json
import sys
import time
from itertools import islice

from emocore import Pipeline


def warm(settings: str, source: str) -> Pipeline:
    pipeline = Pipeline(**json.loads(settings)).load()
    list(islice(pipeline.stream(source), 1))
    return pipeline


def timed_pass(pipeline: Pipeline, source: str) -> tuple[int, float]:
    """The frames, and the seconds from opening the input to the last line of JSON."""
    started = time.perf_counter()
    frames = sum(1 for result in pipeline.stream(source) if result.model_dump_json())
    return frames, time.perf_counter() - started


if __name__ == "__main__":
    pipeline = warm(*sys.argv[1:3])
    passes = [timed_pass(pipeline, source) for source in sys.argv[2:]]
    print(json.dumps({"rates": [frames / seconds for frames, seconds in passes]}))
