"""The `scene` explainer: the stored terms that a picture supports, and none where it is unsure."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field
from safetensors import safe_open
from safetensors.numpy import save_file

from emocore.plugin import Absent, Analysis, Explainer, Options, Resources, Scene, Scores
from emocore.scores import sigmoid, softmax
from emocore_plugins.shared.siglip import Latest

# For a vocabulary that was stored without `halfways` of its own.
_HALFWAYS = {"places": -6.5, "attributes": -6.7, "pairs": -4.5}
_BLANK_REACH = 3.0  # a pair that is this far ahead of the blank prompts names a real subject
_SURE_OF_ENVIRONMENT = 0.85
_KIN = (0.15, 0.5)  # from this similarity of two places' names to that, they go from unrelated to the same
_REACH = 2.5  # how far an attribute or a pair may be behind the best
_GLOOMY, _SURE_OF_GLOOM = -0.25, 0.88


@dataclass(frozen=True)
class Terms:
    names: list[str]
    vectors: np.ndarray  # (N, 768) unit vectors
    offsets: np.ndarray  # (N,) added to the logits
    # (N,) the logit at which each term scores one half. SigLIP takes a term for the picture's whole caption, so a true
    # one of a word or two still has a low logit.
    halfways: np.ndarray


@dataclass(frozen=True)
class Vocabulary:
    terms: dict[str, Terms]  # by kind
    scale: float
    indoor: np.ndarray  # for each place
    sentiments: np.ndarray  # for each pair
    place_names: list[str]  # what each place is reported as; empty for one that is never named
    place_halfway: float  # the share of the match at which a place scores one half

    def logits(self, embedding: np.ndarray) -> dict[str, np.ndarray]:
        """For each kind, the log-odds that each term describes the picture."""
        # Unlike `@`, vecdot wakes no BLAS threads.
        return {kind: self.scale * np.vecdot(one.vectors, embedding) + one.offsets for kind, one in self.terms.items()}

    def save(self, path: Path) -> None:
        arrays = {"indoor": self.indoor, "sentiments": self.sentiments}
        for kind, terms in self.terms.items():
            arrays |= {f"{kind}.vectors": terms.vectors.astype(np.float16), f"{kind}.offsets": terms.offsets}
            arrays[f"{kind}.halfways"] = terms.halfways
        header = {"scale": self.scale, "names": {kind: terms.names for kind, terms in self.terms.items()}}
        header |= {"place_names": self.place_names, "place_halfway": self.place_halfway}
        save_file(arrays, path, {"vocabulary": json.dumps(header)})

    @classmethod
    def load(cls, path: Path) -> Vocabulary:
        with safe_open(path, "numpy") as stored:
            header = json.loads(stored.metadata()["vocabulary"])
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        terms = {
            kind: Terms(
                names,
                arrays[f"{kind}.vectors"].astype(np.float32),
                arrays[f"{kind}.offsets"],
                arrays.get(f"{kind}.halfways", np.full(len(names), _HALFWAYS.get(kind, 0.0))),
            )
            for kind, names in header["names"].items()
        }
        places = header.get("place_names", terms["places"].names), header.get("place_halfway", 0.5)
        return cls(terms, header["scale"], arrays["indoor"], arrays["sentiments"], *places)


class SceneOptions(Options):
    least_score: float = Field(default=0.5, gt=0, lt=1, description="Score that a term needs to be named.")
    attributes: int = Field(default=5, ge=0, description="Most attributes to name.")
    pairs: int = Field(default=3, ge=0, description="Most adjective-noun pairs to name.")


class Describer:
    def __init__(self, vocabulary: Vocabulary, options: SceneOptions) -> None:
        self._vocabulary, self._options = vocabulary, options
        places = vocabulary.terms["places"].vectors
        places = places - places.mean(0)
        places /= np.linalg.norm(places, axis=1, keepdims=True)
        names = np.array(vocabulary.place_names)
        alike = np.clip((places @ places.T - _KIN[0]) / (_KIN[1] - _KIN[0]), 0, 1)
        self._kinship = np.maximum(alike, (names[:, None] == names) & (names != ""))

    def describe(self, embedding: np.ndarray) -> Scene:
        logits = self._vocabulary.logits(embedding)
        blank = logits["blanks"].max()
        if blank > logits["places"].max() and blank > logits["pairs"].max() - _BLANK_REACH:
            return Scene()
        shares = self._place_shares(logits)
        environment, attributes = self._environment(shares), self._attributes(logits["attributes"])
        place = self._place(shares, logits["places"]) if environment else {}
        pairs, sentiments = self._pairs(logits["pairs"], logits["close_ups"].max())
        return Scene(
            place=next(iter(place), None),
            environment=environment,
            attributes=list(attributes),
            pairs=list(pairs),
            sentiments=sentiments,
            scores={term: round(score, 3) for term, score in (attributes | pairs | place).items()},
        )

    def _place_shares(self, logits: dict[str, np.ndarray]) -> np.ndarray:
        """They sum to less than 1: the rest goes to the prompts that name no place."""
        rivals = np.concatenate([logits["places"], logits["blanks"], logits["close_ups"]])
        return softmax(rivals)[: len(logits["places"])]

    def _place(self, shares: np.ndarray, logits: np.ndarray) -> Scores:
        # A hallway and a corridor split their share, and should back each other.
        backing = self._kinship @ shares
        best = int((backing * shares**0.25).argmax())
        backed = np.interp(backing[best], [0, self._vocabulary.place_halfway, 1], [0, 0.5, 1])
        name, score = self._vocabulary.place_names[best], float(min(backed, self._scores("places", logits)[best]))
        return {name: score} if name and score >= self._options.least_score else {}

    def _scores(self, kind: str, logits: np.ndarray) -> np.ndarray:
        return sigmoid(logits - self._vocabulary.terms[kind].halfways)

    def _environment(self, shares: np.ndarray) -> Literal["indoor", "outdoor"] | None:
        indoor = self._vocabulary.indoor
        if shares[indoor].sum() >= _SURE_OF_ENVIRONMENT:
            return "indoor"
        return "outdoor" if shares[~indoor].sum() >= _SURE_OF_ENVIRONMENT else None

    def _attributes(self, logits: np.ndarray) -> Scores:
        names, scores = self._vocabulary.terms["attributes"].names, self._scores("attributes", logits)
        best = sorted(np.flatnonzero(self._eligible(logits, scores)), key=lambda index: -scores[index])
        return {names[index]: float(scores[index]) for index in best[: self._options.attributes]}

    def _eligible(self, logits: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (scores >= self._options.least_score) & (logits >= logits.max() - _REACH)

    def _pairs(self, logits: np.ndarray, plain: float) -> tuple[Scores, Scores]:
        """The scores and the sentiments of the best pairs, no two with a word in common. `plain` is a rival's logit."""
        names, sentiments = self._vocabulary.terms["pairs"].names, self._vocabulary.sentiments
        scores = self._scores("pairs", logits)
        eligible = self._eligible(logits, scores)
        # The noun carries most of a match, so the adjectives must agree. A gloomy one does more harm if it is wrong.
        gloomy = sentiments < _GLOOMY
        gloom = softmax(np.append(logits, plain))[:-1][gloomy].sum()
        eligible &= np.where(gloomy, gloom >= _SURE_OF_GLOOM, gloom < 0.5)
        chosen: dict[str, int] = {}
        for index in sorted(np.flatnonzero(eligible), key=lambda index: -scores[index]):
            said = {word for pair in chosen for word in pair.split()}
            if len(chosen) < self._options.pairs and said.isdisjoint(names[index].split()):
                chosen[names[index]] = int(index)
        return (
            {pair: float(scores[index]) for pair, index in chosen.items()},
            {pair: float(sentiments[index]) for pair, index in chosen.items()},
        )


class SceneExplainer(Explainer):
    Options = SceneOptions
    options: SceneOptions
    writes = ("scene",)
    needs = ("scene_embedding",)

    def __init__(self, options: SceneOptions, resources: Resources) -> None:
        super().__init__(options, resources)
        self._describer = Describer(Vocabulary.load(resources.file("scene-vocabulary")), options)

    def new_memory(self) -> Latest[Scene]:
        return Latest(self._describer.describe)

    def explain(self, analysis: Analysis, memory: Latest[Scene]) -> None:
        for result, embedding in zip(analysis.results, analysis.batch.cues["scene_embedding"], strict=True):
            if not isinstance(embedding, Absent):
                result.scene = memory(embedding).model_copy(deep=True)
