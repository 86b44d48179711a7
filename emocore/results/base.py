"""What all parts of a record share."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

SCHEMA_VERSION = 1
Box = tuple[float, float, float, float]
Scores = dict[str, float]


class Part(BaseModel):
    # Unknown fields are kept, so plugins can add their own and newer files open whole.
    model_config = ConfigDict(extra="allow", serialize_by_alias=True, validate_by_name=True)


def named(labels: Sequence[str], values: np.ndarray) -> Scores:
    """Scores by label, rounded as records hold them."""
    return dict(zip(labels, values.astype(np.float64).round(5).tolist(), strict=True))
