"""The one hook, by which a package announces its components without importing them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pluggy

API_VERSION = 1
Kind = Literal["modality", "fusion", "explainer", "provider", "command"]

hookimpl = pluggy.HookimplMarker("emocore")
_hookspec = pluggy.HookspecMarker("emocore")


@dataclass(frozen=True)
class Announcement:
    """Names a component or command of a plugin, and where its code is, without importing it."""

    name: str
    kind: Kind
    target: str  # "module:Class", or for a command its click command; imported on first use
    api_version: int  # a literal: the version that the component was written for
    summary: str = ""


@_hookspec
def emocore_components() -> Iterable[Announcement]:  # type: ignore[empty-body]
    """List the components of this plugin."""
