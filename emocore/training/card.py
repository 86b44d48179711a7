"""The model card."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import BaseModel

from emocore.evaluation.metrics import Estimate
from emocore.evaluation.report import counted, figure_table, literal, table
from emocore.models.registry import Registry
from emocore.trained.folder import Description, Weights


class Training(BaseModel):
    """How a model came about, as `model.json` keeps it."""

    data: str
    seed: int
    examples: int
    classes: dict[str, int]
    left_out: dict[str, int]  # by reason
    method: str  # of holding examples out
    held_out: int
    figures: dict[str, Estimate]
    alone: dict[str, dict[str, Estimate]] = {}  # the headline figures of each modality's head, if there are several
    design: dict[str, Any] | None = None  # of a network that was trained whole

    def summary(self) -> str:
        left_out = f" Left out: {counted(self.left_out)}." if self.left_out else ""
        return (
            f"Trained on {self.examples} examples from {literal(self.data)}, with seed {self.seed}.{left_out}\n\n"
            f"Measured on {self.held_out} examples, by {self.method}.\n\n{figure_table(self.figures)}"
        )


def card_of(description: Description, training: Training, made: Collection[str], registry: Registry) -> str:
    """`made` names the weights that this training made."""
    space = description.space
    joined = f", joined by the learned fusion `{description.fusion}`" if description.fusion else ""
    kind = "The whole network of" if training.design else "Linear heads on the frozen features of"
    parts = [
        "# An emocore model",
        f"{kind} {literal(', '.join(description.modalities))}{joined}. "
        f"Written by emocore {description.emocore}. Use it with `emocore run INPUT --model THIS_FOLDER`.",
        "## Labels",
        space.multiple and "A person can have several of these, or none.",
        space.classes and table(("Class", "Training examples"), training.classes.items()),
        space.ratings and table(("Rating", "From", "To"), [(n, one.low, one.high) for n, one in space.ratings.items()]),
        "## Training and held-out figures",
        training.summary(),
        training.alone and _alone(training),
        training.design and table(("Design", "Value"), [(name, str(one)) for name, one in training.design.items()]),
        "## Built on",
        _backbones(description, made, registry),
        "## Limits",
        "It tells how people appear to whoever labelled its data, never what they feel or whether they are honest. "
        "Its scores are calibrated for pictures and class shares like those of its training data. Check it on each "
        "group of people that it will meet, with `emocore eval --by`. The folder holds no picture; it holds a short "
        "hash of each training file, so that evaluation can leave those out.",
    ]
    return "\n\n".join(str(part) for part in parts if part) + "\n"


def recipe_card(name: str, description: Description, made: Mapping[str, Weights], registry: Registry) -> str:
    entries = {one: registry.model(one) for one in made}
    rows = [(one, made[one].digest, entry.training_data, entry.licence) for one, entry in entries.items()]
    return (
        f"# An emocore model\n\nMade by the recipe `{name}` of emocore {description.emocore}. With "
        "`emocore run INPUT --model THIS_FOLDER`, these weights take the place of the bundled ones, wherever the run's "
        "other options select them. They have not been measured; `emocore eval --model` does that.\n\n"
        f"{table(('Weights', 'SHA-256', 'Data', 'Licence'), rows)}\n"
    )


def _alone(training: Training) -> str:
    names = list(dict.fromkeys(name for figures in training.alone.values() for name in figures))
    rows = [(modality, *map(figures.get, names)) for modality, figures in training.alone.items()]
    return table(("Head alone, where it can read", *names), rows)


def _backbones(description: Description, made: Collection[str], registry: Registry) -> str:
    digests = {name: digest for origin in description.origins.values() for name, digest in origin.weights.items()}
    entries = {name: registry.models.get(name) for name in digests if name not in made}
    rows = [(name, digests[name][:12], one.licence if one else "see its plugin") for name, one in entries.items()]
    limited = [name for name, entry in entries.items() if entry and not entry.commercial_use]
    terms = f"\n\nThis model is for research only, as these are: {', '.join(limited)}." if limited else ""
    return table(("Weights", "SHA-256", "Licence"), rows) + terms
