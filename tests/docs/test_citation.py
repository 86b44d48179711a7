import tomllib

import yaml

from tests.docs.test_docs import ROOT


def test_the_citation_is_of_this_release():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (citation["version"], citation["abstract"]) == (project["version"], project["description"])
