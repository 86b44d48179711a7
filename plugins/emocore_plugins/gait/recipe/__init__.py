"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {"gait": "making:make", "gait-emersk": "emersk:make"}
