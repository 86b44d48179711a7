"""What is installed, and adding to it: `emocore plugins`, `emocore models` and `emocore new-plugin`."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import click

from emocore.cli.options import pipeline_options_but, settings_from


@click.command()
@click.argument("name", required=False)
def plugins(name: str | None) -> None:
    """List the installed modalities, fusions, explainers, providers and commands, or describe one."""
    from emocore.core.catalog import Catalog

    catalog = Catalog()
    if name:
        component = catalog.load(name)
        fields = component.Options.model_fields.items()
        _print(("option", "default", "about"), [(f"{name}.{key}", one.default, one.description) for key, one in fields])
        if measures := getattr(component, "measures", ()):
            click.echo()
            _print(("measure", "unit", "range", "about"), [(m.name, m.unit, m.range, m.meaning) for m in measures])
        return
    rows = []
    for entry in sorted(catalog.entries, key=lambda entry: (entry.kind or "~", entry.name)):
        error = catalog.problem_of(entry)
        about = entry.announcement.summary if entry.announcement and not error else f"BROKEN: {error}"
        rows.append((entry.name, entry.kind, entry.origin, about))
    _print(("name", "kind", "from", "about"), rows)


def _print(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    console = Console(markup=False, highlight=False)
    console.width = console.width if console.is_terminal else 1000  # one line each, for grep
    console.print(table)


@click.command()
@click.option(
    "--fetch",
    metavar="[DIR]",
    is_flag=False,
    flag_value="",
    help="Fetch and convert the models now, into DIR if given. Set EMOCORE_MODELS=DIR to run offline from it.",
)
@pipeline_options_but("face_crops", "fps", "smoothing_s", "device", "threads")
def models(fetch: str | None, **options: Any) -> None:
    """List each model's source, licence, training data and score, or fetch them.

    --fetch takes every model. With --preset, --modalities or the like, it takes only what such a run needs.
    """
    from emocore.models.store import ModelStore

    settings = settings_from(options)
    folder = settings.pop("models_dir", None)
    store = ModelStore(fetch or folder, progress=True)
    if fetch is not None:
        from emocore.pipeline.prefetch import prefetch, prefetch_all

        _check_is_folder(fetch, store.registry.presets)
        if settings:
            prefetch(store, [settings])
        else:
            prefetch_all(store)
        click.echo(f"{'What that run needs' if settings else 'Every model'} is ready in {store.root}", err=True)
        return
    if settings:
        raise click.UsageError("Those options choose what to fetch. Add --fetch.")
    for name, entry in store.registry.models.items():
        state = "" if entry.source.bundled else " (fetched)" if store.has(name) else " (not fetched yet)"
        facts = {
            "source": f"{entry.source}{state}",
            "licence": f"{entry.licence}; {'commercial use allowed' if entry.commercial_use else 'research only'}",
            "trained on": entry.training_data,
            "labels": entry.labels,
            "score": entry.score,
            "recipe": entry.recipe,
        }
        click.echo(f"{click.style(name, bold=True)}: {entry.summary}")
        for heading, fact in facts.items():
            if fact:
                click.echo(fill(fact, 116, initial_indent=f"  {heading:<12}", subsequent_indent=" " * 14))
        click.echo()
    click.echo(f"Model folder: {store.root}")


def _check_is_folder(text: str, presets: Iterable[str]) -> None:
    from emocore.core.catalog import Catalog

    names = {name.strip() for name in text.split(",")}
    flag = "--preset" if text in presets else "--modalities" if names <= set(Catalog().names("modality")) else None
    if flag and not Path(text).is_dir():
        raise click.UsageError(f"--fetch takes a folder. Write `--fetch {flag} {text}`, or ./{text} for a folder.")


@click.command("new-plugin")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--name", required=True, help="What the modality is called.")
def new_plugin(folder: Path, name: str) -> None:
    """Write an installable package with a working modality and its tests."""
    from emocore.scaffold import write_plugin

    write_plugin(folder, name)
    # A bare folder name would make pip look for a stranger's package of that name.
    install = f"pip install {shlex.quote(str(folder.absolute()))}"
    click.echo(f"Wrote {folder}. Next:\n  {install}\n  emocore run --modalities face,{name}", err=True)
