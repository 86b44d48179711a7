from pathlib import Path

import click

from emocore.plugin import Resources
from emocore_plugins.context.siglip_text import TextEmbedder
from emocore_plugins.scene.recipe.pictures import embed_files, recipe_arguments
from emocore_plugins.scene.recipe.terms import make_vocabulary

WEIGHTS = Path(__file__).parents[1] / "weights" / "vocabulary.safetensors"


@click.command()
@recipe_arguments
def main(data: Path, cache: Path, threads: int | None) -> None:
    """Embed vocabulary.yaml. DATA holds oasis/, whose pictures level the terms; no label is used."""
    resources = Resources(threads=threads)
    files = sorted(path.relative_to(data).as_posix() for path in data.glob("oasis/images/*.webp"))
    if not files:
        raise click.UsageError(f"{data} holds no oasis/images.")
    make_vocabulary(TextEmbedder(resources, cache), embed_files(data, files, resources, cache)).save(WEIGHTS)


if __name__ == "__main__":
    main()
