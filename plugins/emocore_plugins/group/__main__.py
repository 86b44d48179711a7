"""`python -m emocore_plugins.group` is `emocore group`."""

import runpy
import sys

sys.argv.insert(1, "group")
runpy.run_module("emocore", run_name="__main__")
