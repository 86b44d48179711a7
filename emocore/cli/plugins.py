"""`emocore plugins`."""

import click


@click.command()
def plugins() -> None:
    """List the installed modalities, fusions, explainers and providers."""
    from rich.console import Console
    from rich.table import Table

    from emocore.catalog import Catalog

    table = Table(box=None, pad_edge=False)
    for heading in ("name", "kind", "from", "about"):
        table.add_column(heading, overflow="fold")
    catalog = Catalog()
    for entry in sorted(catalog.entries, key=lambda entry: (entry.kind or "~", entry.name)):
        error = catalog.problem_of(entry)
        about = entry.announcement.summary if entry.announcement and not error else f"BROKEN: {error}"
        table.add_row(entry.name, entry.kind or "", entry.origin, about)
    Console(markup=False, highlight=False).print(table)
