"""The face network's ranges for int8, on FER's training faces: `python -m emocore_plugins.face.recipe.ranges DATA`."""

import sys
from pathlib import Path

from emocore.training.recipes import write_ranges
from emocore_plugins.face.reader import SPEC
from emocore_plugins.shared.ferplus import read_split

if __name__ == "__main__":
    faces = read_split(Path(sys.argv[1], "fer"), "train").faces[:2048]
    # The first convolution gains nothing from int8.
    write_ranges(SPEC, faces.reshape(-1, 32, *faces.shape[1:]), slice(1, None))
