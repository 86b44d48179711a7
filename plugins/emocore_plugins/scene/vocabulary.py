"""The stored vocabulary: terms with the embeddings of their prompts."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file


@dataclass(frozen=True)
class Terms:
    names: list[str]
    vectors: np.ndarray  # (N, 768) unit vectors
    offsets: np.ndarray  # (N,) added to the logits


@dataclass(frozen=True)
class Vocabulary:
    terms: dict[str, Terms]  # by kind
    scale: float
    indoor: np.ndarray  # for each place
    sentiments: np.ndarray  # for each pair

    def logits(self, embedding: np.ndarray) -> dict[str, np.ndarray]:
        """For each kind, the log-odds that each term describes the picture."""
        # Unlike `@`, vecdot wakes no BLAS threads.
        return {kind: self.scale * np.vecdot(one.vectors, embedding) + one.offsets for kind, one in self.terms.items()}

    def save(self, path: Path) -> None:
        arrays = {"indoor": self.indoor, "sentiments": self.sentiments}
        for kind, terms in self.terms.items():
            arrays |= {f"{kind}.vectors": terms.vectors.astype(np.float16), f"{kind}.offsets": terms.offsets}
        header = {"scale": self.scale, "names": {kind: terms.names for kind, terms in self.terms.items()}}
        save_file(arrays, path, {"vocabulary": json.dumps(header)})

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        with safe_open(path, "numpy") as stored:
            header, array = json.loads(stored.metadata()["vocabulary"]), stored.get_tensor
            terms = {
                kind: Terms(names, array(f"{kind}.vectors").astype(np.float32), array(f"{kind}.offsets"))
                for kind, names in header["names"].items()
            }
            return cls(terms, header["scale"], array("indoor"), array("sentiments"))
