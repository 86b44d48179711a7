"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {"adaptive": "making:make", "concat": "making:make"}
