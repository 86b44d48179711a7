from pathlib import Path

import click

from emocore.plugin import Resources
from emocore_plugins.group.fitting import fit
from emocore_plugins.group.recipe.oasis import Oasis, make_tagger
from emocore_plugins.scene.recipe.pictures import recipe_arguments

WEIGHTS = Path(__file__).parents[1] / "weights" / "network.safetensors"


@click.command()
@recipe_arguments
def main(data: Path, cache: Path, threads: int | None) -> None:
    """Embed the tags and fit the network. DATA holds oasis/. Run it again after the face weights change."""
    resources = Resources(threads=threads)
    tagger = make_tagger(resources, cache)
    model = fit(tagger, Oasis.read(data, resources, cache).photos(tagger))
    model.save(WEIGHTS)
    click.echo(f"Tag weight {model.tag_weight:.3f}; {model.notes}")


if __name__ == "__main__":
    main()
