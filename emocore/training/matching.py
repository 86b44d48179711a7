"""Matching a dataset's labels to those that a pipeline answers in."""

import logging
from collections import Counter

from emocore.errors import UsageError
from emocore.labels import CATEGORIES, GROUP_LABELS
from emocore.pipeline.assembly import Assembly
from emocore.training.examples import Dataset, folded
from emocore.training.space import LabelSpace

logger = logging.getLogger(__name__)
_OTHER_FORMS = {
    "anger": "angry",
    "disgusted": "disgust",
    "fearful": "fear",
    "happiness": "happy",
    "sadness": "sad",
    "surprised": "surprise",
}


def matched(dataset: Dataset, assembly: Assembly) -> tuple[Dataset, LabelSpace]:
    """The dataset in the pipeline's spelling, and the space to compare them in. Other labels are left out."""
    own = dataset.space()
    candidates = [CATEGORIES] * own.is_emotic + [assembly.labels] + ([CATEGORIES] if own.multiple else [GROUP_LABELS])
    classes = max(candidates, key=lambda labels: len(_names(own.classes, labels)))
    names = _names(own.classes, classes)
    ratings = {name: scale for name, scale in own.ratings.items() if name in (*assembly.values, *own.dimensions)}
    if not names and not ratings:
        raise UsageError(
            f"None of the labels of {dataset.name} ({', '.join([*own.classes, *own.ratings][:10])}) is one that the "
            f"pipeline answers in ({', '.join(dict.fromkeys([*assembly.labels, *assembly.values]))}, or ratings of "
            "valence, arousal and dominance from 1 to 10). Name a model that was trained on them with --model."
        )
    unknown = Counter(label for one in dataset.examples for label in one.labels or () if label not in names)
    if unknown:
        listed = ", ".join(f"{label} ({count})" for label, count in unknown.most_common(10))
        logger.warning("The pipeline does not answer in these labels, so they are not scored: %s", listed)
    for name in own.ratings.keys() - ratings.keys():
        logger.warning("The pipeline gives no rating '%s' on this scale, so it is not scored", name)
    multiple = bool(names) and (own.multiple or classes[0] in assembly.values)
    space = LabelSpace(classes=classes if names else (), multiple=multiple, ratings=ratings)
    return dataset.relabelled(names), space


def _names(labels: tuple[str, ...], known: tuple[str, ...]) -> dict[str, str]:
    def root(label: str) -> str:
        return _OTHER_FORMS.get(folded(label), folded(label))

    spelled = {root(label): label for label in known} | {folded(label): label for label in known}
    return {label: name for label in labels if (name := spelled.get(folded(label)) or spelled.get(root(label)))}
