"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {
    "face": "making:make",
    "face-calibration": "making:make_calibration",
    "face-geometry": "geometry:make",
    "face-emersk": "papers:make_emersk",
    "face-group": "papers:make_group",
}
