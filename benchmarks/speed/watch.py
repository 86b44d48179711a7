"""Runs a command, then prints its seconds and peak megabytes as JSON: `python watch.py COMMAND...`.

A process starts with its parent's peak, so the parent must be as small as this one.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.run(sys.argv[1:], check=False).returncode
    seconds, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print("\n" + json.dumps({"seconds": seconds, "peak_mb": peak / (2**20 if sys.platform == "darwin" else 2**10)}))
    sys.exit(status)
