"""`emocore plugins`."""

from collections.abc import Iterable, Sequence

import click


@click.command()
@click.argument("name", required=False)
def plugins(name: str | None) -> None:
    """List the installed modalities, fusions, explainers and providers, or the options of one."""
    from emocore.catalog import Catalog

    catalog = Catalog()
    if name:
        fields = catalog.load(name).Options.model_fields.items()
        _print(("option", "default", "about"), [(f"{name}.{key}", one.default, one.description) for key, one in fields])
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
