"""The JSON Schema of a record. `python -m emocore.results.schema` refreshes the copy that ships beside this file."""

import json
from pathlib import Path

from pydantic import TypeAdapter

from emocore.results.record import Record

SCHEMA_FILE = Path(__file__).with_name("record.schema.json")


def schema_text() -> str:
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "emocore record"}
    return json.dumps(header | TypeAdapter(Record).json_schema(), indent=1) + "\n"


if __name__ == "__main__":
    SCHEMA_FILE.write_text(schema_text())
