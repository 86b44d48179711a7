"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {"peri": "making:make"}
