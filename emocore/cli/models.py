"""`emocore models`."""

from pathlib import Path
from textwrap import fill

import click


@click.command()
@click.option(
    "--fetch",
    metavar="[DIR]",
    is_flag=False,
    flag_value="",
    help="Fetch and convert every model now, into DIR if given. Set EMOCORE_MODELS=DIR to run offline from it.",
)
@click.option("--models-dir", type=click.Path(file_okay=False, path_type=Path), help="The model folder.")
def models(fetch: str | None, models_dir: Path | None) -> None:
    """List each model's source, licence, training data and score, or prefetch them all."""
    from emocore.models.store import ModelStore

    store = ModelStore(fetch or models_dir, progress=True)
    if fetch is not None:
        from emocore.pipeline.prefetch import prefetch

        prefetch(store)
        click.echo(f"Every model is ready in {store.root}", err=True)
        return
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
