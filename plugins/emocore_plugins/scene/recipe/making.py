"""The embedded vocabulary. The pictures of oasis/ level its terms, and no label is used."""

from emocore.training.recipes import Workshop
from emocore_plugins.context.siglip_text import TextEmbedder
from emocore_plugins.scene.recipe.pictures import embed_files
from emocore_plugins.scene.recipe.terms import make_vocabulary


def make(workshop: Workshop) -> None:
    data, resources, cache = workshop.data, workshop.resources(), workshop.cache.folder
    files = sorted(
        f"oasis/images/{path.name}" for path in (data / "oasis" / "images").iterdir() if path.suffix == ".webp"
    )
    vocabulary = make_vocabulary(TextEmbedder(resources, cache), embed_files(data, files, resources, cache))
    vocabulary.save(workshop.path("scene-vocabulary"))
