"""Runs a page's examples in order, in the current folder: `python run_page.py PAGE`.

`sh` blocks go to bash, `python` blocks share one namespace, and a block marked `title="PATH"` is saved as that file.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)

if __name__ == "__main__":
    page = Path(sys.argv[1])
    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(code)
        elif language == "sh":
            subprocess.run(["bash", "-eu", "-o", "pipefail", "-c", code], check=True)
        elif language == "python":
            exec(compile(code, page.name, "exec"))
