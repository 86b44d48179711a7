"""Sphinx's settings. `sphinx-build -W docs site` builds the manual, and fails on a broken link or anchor."""

from importlib import metadata

from numpy.typing import ArrayLike
from sphinx.util.typing import stringify_annotation

project = "emocore"
release = metadata.version("emocore-framework")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 3  # the anchors that GitHub gives, so that one link works in both places
smartquotes = False  # it would turn the -- of an option into a dash
default_role = "code"  # docstrings mark code with single backticks
suppress_warnings = ["misc.highlighting_failure"]  # Pygments knows no CSV

autodoc_default_options = {"members": True, "undoc-members": True, "exclude-members": "model_config, model_post_init"}
autodoc_member_order = "bysource"
autodoc_mock_imports = ["torch"]
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"  # it uses the system's fonts, and loads nothing from elsewhere
html_title = f"emocore {release}"
html_copy_source = False
html_show_copyright = False


def tidy_signature(app, what, name, obj, options, signature, returned):
    """ArrayLike would be spelt out over three lines, and a dataclass's `<factory>` is not valid Python."""
    if signature:
        spelt_out = stringify_annotation(ArrayLike, "smart")
        return signature.replace(spelt_out, "ArrayLike").replace("<factory>", "..."), returned


def setup(app):
    app.connect("autodoc-process-signature", tidy_signature)
