"""Records as a pandas table."""

from collections.abc import Iterable

import pandas as pd

from emocore.outputs.tidy import Layout
from emocore.results.record import Record

_DTYPES = {str: "string", int: "Int64", float: "float64", bool: "boolean"}


def to_dataframe(records: Iterable[Record]) -> pd.DataFrame:
    """One row per person and frame, with the columns of the CSV format.

    Args:
        records: From `Pipeline.run`, `Pipeline.stream` or `read_records`. All are held in memory. A modality's
            label or measure has a column only if some record holds it.
    """
    held = list(records)
    layout = Layout.of_records(held)
    table = pd.DataFrame([cells for record in held for cells in layout.rows(record)], columns=list(layout.columns))
    return table.astype({name: _DTYPES[kind] for name, kind in layout.columns.items()})
