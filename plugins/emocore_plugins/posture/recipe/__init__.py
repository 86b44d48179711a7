"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {"posture": "making:make", "posture-emersk": "making:make_emersk"}
