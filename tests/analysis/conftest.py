import json

import pytest
from click.testing import CliRunner

from emocore.cli import results as commands
from emocore.outputs.json_lines import JsonLines
from emocore.outputs.meta import Meta, meta_path
from tests.analysis.films import MEASURES


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command on stored records, in a folder of its own. Keywords are tables, given as their options."""
    monkeypatch.chdir(tmp_path)

    def invoke(name, records, *words, **tables):
        (results := tmp_path / "results.jsonl").write_text(JsonLines().text(records))
        meta = Meta(
            versions={}, device="cpu", settings={}, options={}, models={}, measures=MEASURES, inputs={}, started=[]
        )
        meta_path(results).write_text(meta.model_dump_json())
        for option, text in tables.items():
            (tmp_path / f"{option}.csv").write_text(text)
            words += (f"--{option}", f"{option}.csv")
        outcome = CliRunner().invoke(getattr(commands, name), [results.name, *words], catch_exceptions=False)
        assert outcome.exit_code == 0, outcome.output
        return outcome.stdout

    return invoke


@pytest.fixture
def rows(command):
    def summed(*arguments, **tables):
        return [json.loads(line) for line in command("summary", *arguments, **tables).splitlines()]

    return summed
