"""Discovery of components through the `emocore` entry-point group."""

import pkgutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from typing import Any, get_args

import pluggy

import emocore.hooks
from emocore.errors import PluginError, unknown_name
from emocore.hooks import API_VERSION, Announcement, Kind

DISTRIBUTION = "emocore-framework"


@dataclass(frozen=True)
class Entry:
    """An announced component, or an entry point that failed before it could announce any."""

    name: str
    origin: str  # distribution and version
    announcement: Announcement | None = None
    error: str | None = None

    @property
    def kind(self) -> Kind | None:
        return self.announcement.kind if self.announcement else None


class Catalog:
    """The installed components, and any `extra` ones of the caller's. A broken one harms only runs that name it."""

    def __init__(self, extra: Iterable[Announcement] = ()) -> None:
        # Bundled components come first, so that a repeated name cannot displace one.
        points = sorted(entry_points(group="emocore"), key=lambda p: (not _origin(p).startswith(DISTRIBUTION), p.name))
        found = [entry for point in points for entry in _entries_of(point)]
        found += [_checked(announcement, "this program") for announcement in extra]
        self._by_name: dict[tuple[str, bool], Entry] = {}  # a command may have the name of a component
        self.entries: list[Entry] = []
        for entry in found:
            key = entry.name, entry.kind == "command"
            first = self._by_name.setdefault(key, entry) if entry.announcement else entry
            clash = f"the name is taken by {first.origin}; rename the component"
            self.entries.append(entry if first is entry else replace(entry, error=clash))

    def names(self, kind: Kind | None = None) -> list[str]:
        """Of one kind, or of all but the commands."""
        entries = self._by_name.values()
        return [one.name for one in entries if (one.kind == kind if kind else one.kind != "command")]

    def entry(self, name: str, kind: Kind | None = None) -> Entry:
        if name in self.names(kind):
            return self._by_name[name, kind == "command"]
        for entry in self.entries:
            if entry.name == name and entry.error and entry.kind in (None, kind):
                return entry
        raise unknown_name(kind or "component", name, self.names(kind))

    def load(self, name: str, kind: Kind | None = None) -> Any:
        """Import a component's class, or a command."""
        entry = self.entry(name, kind)
        if entry.error or entry.announcement is None:
            raise PluginError(f"Plugin '{name}' ({entry.origin}) cannot be used: {entry.error}")
        try:
            return pkgutil.resolve_name(entry.announcement.target)
        except (Exception, SystemExit) as error:
            raise PluginError(f"Plugin '{name}' ({entry.origin}) failed to import: {_describe(error)}") from error

    def writer_of(self, field: str) -> str:
        """The first usable explainer that fills in this field of a result or of its people."""
        for name in self.names("explainer"):
            with suppress(PluginError):
                if field in getattr(self.load(name, "explainer"), "writes", ()):
                    return name
        raise PluginError(f"No installed explainer writes `{field}`; see `emocore plugins`.")

    def problem_of(self, entry: Entry) -> str | None:
        """Why a component cannot be used. An outsider's is imported to find out, in a child process."""
        if entry.error or entry.announcement is None or entry.origin.startswith(DISTRIBUTION):
            return entry.error
        probe = [sys.executable, "-P", "-c", "import pkgutil, sys; pkgutil.resolve_name(sys.argv[1])"]
        finished = subprocess.run([*probe, entry.announcement.target], capture_output=True, text=True, check=False)
        return (finished.stderr.strip().rpartition("\n")[2] or "it crashes on import") if finished.returncode else None


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _origin(point: EntryPoint) -> str:
    return _name_and_version(point.dist) if point.dist else point.value


@lru_cache(maxsize=32)
def _name_and_version(distribution: Distribution) -> str:
    metadata = distribution.metadata  # parsed anew on every access, README and all
    return f"{metadata['Name']} {metadata['Version']}"


def _entries_of(point: EntryPoint) -> list[Entry]:
    # A manager per entry point, because pluggy's own loader stops at the first exception.
    manager = pluggy.PluginManager("emocore")
    manager.add_hookspecs(emocore.hooks)
    origin = _origin(point)
    try:
        manager.register(point.load())
        entries = [_checked(one, origin) for listed in manager.hook.emocore_components() for one in listed]
    except (Exception, SystemExit) as error:
        return [Entry(point.name, origin, error=_describe(error))]
    return entries or [Entry(point.name, origin, error="it announces nothing; add an `emocore_components` hook")]


def _checked(announcement: Announcement, origin: str) -> Entry:
    error = None
    if announcement.api_version != API_VERSION:
        error = f"it targets plugin API {announcement.api_version}, and this emocore has {API_VERSION}; upgrade one"
    elif announcement.kind not in get_args(Kind):
        error = f"its kind '{announcement.kind}' is none of {', '.join(get_args(Kind))}"
    return Entry(announcement.name, origin, announcement, error)
