"""A paragraph for a paper's methods section, from a run's meta file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from emocore.core.measures import ON
from emocore.models.registry import ModelEntry, registry
from emocore.outputs.meta import Meta


def methods_text(meta: Meta) -> str:
    """Markdown that also reads as plain text. It names no input."""
    credits = "".join(f"- {line}\n" for line in _credits(meta.models))
    return " ".join(_sentences(meta)) + (f"\n\nModels:\n\n{credits}" if credits else "\n")


def _sentences(meta: Meta) -> Iterator[str]:
    settings, versions = meta.settings, dict(meta.versions)
    own, python, count = versions.pop("emocore", ""), versions.pop("python", ""), len(meta.inputs)
    yield f"Perceived emotional expression was estimated automatically in {count} {'file' if count == 1 else 'files'}"
    yield f"with emocore {own} (Python {python}; {', '.join(map(' '.join, versions.items()))}; device {meta.device})."
    if settings.get("face_crops"):
        yield "Each image was a face that had already been cut out."
    else:
        yield "People were given by boxes." if settings.get("boxes") else "People were detected automatically."
    modalities = settings.get("modalities", [])
    yield f"They were read by the {'modality' if len(modalities) == 1 else 'modalities'} {_listed(modalities)},"
    yield f"and the fusion {settings.get('fusion')} gave scores for {_listed(settings.get('labels', []))}."
    if settings.get("model"):
        yield f"The model {Path(settings['model']).name} had been trained with `emocore train`."
    fps, smoothing_s = settings.get("fps"), settings.get("smoothing_s")
    yield f"In video, at most {fps:g} frames a second were analysed," if fps else "In video, every frame was analysed,"
    if smoothing_s:
        yield f"and scores were smoothed exponentially with a time constant of {smoothing_s:g} s."
    else:
        yield "without smoothing."
    if measures := [f"{column} ({one.unit})" if one.unit else column for column, one in meta.measures.items()]:
        yield f"The measures were {_listed(measures)}."
    if switched := [column for column, one in meta.measures.items() if one.kind != "level"]:
        yield f"Of these, {_listed(switched)} counted as on from {ON:g} up."
    yield "Where someone could not be read, the values were left missing."
    yield "The scores describe how people appear to an observer, and not what they feel."


def _credits(models: Mapping[str, str]) -> Iterator[str]:
    # By checksum, since a later release may have other weights, from other data, under the same name.
    known = {next(iter(entry.files.values())): entry for entry in registry().models.values()}
    for name, digest in models.items():
        entry = known.get(digest)
        about = _about(entry) if entry else "not among this release's models, so take its credit from where it came."
        yield f"{Path(name).name} (SHA-256 {digest[:12]}): {about}"
    # One model's credit may point to another's, which then has to be there too.
    cited = [
        name
        for digest in models.values()
        if digest in known
        for name in re.findall("`(.+?)`", known[digest].training_data)
    ]
    for name in dict.fromkeys(cited):
        if name in registry().models and name not in models:
            yield f"{name}, named above: {_about(registry().model(name))}"


def _about(entry: ModelEntry) -> str:
    source = "bundled with emocore" if entry.source.bundled else f"from {entry.source}"
    return f"{entry.summary}; {source}. Training data: {entry.training_data.rstrip('.')}. Licence: {entry.licence}."


def _listed(names: Iterable[str]) -> str:
    *first, last = list(names) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last
