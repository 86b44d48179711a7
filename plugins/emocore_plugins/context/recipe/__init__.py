"""The recipes of this package's weights, for `emocore train --recipe`."""

RECIPES = {"context": "making:make", "body": "making:make"}
