"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {"group-network": "making:make"}
