"""SigLIP's vectors of prompts and pictures, kept on disk. For recipes only: the text tower needs `sentencepiece`."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors import safe_open
from tqdm import tqdm

from emocore.plugin import Network, NetworkSpec, Resources
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.siglip import SPEC, PictureEmbedder

_TOKENS = 64  # SigLIP attends to the padding and reads its last place, so no other length gives the same vector
_PROMPTS_PER_CALL = 16


class TextEmbedder:
    """`sigmoid(scale * picture @ text + bias)` is SigLIP's chance that the text is the picture's caption."""

    def __init__(self, resources: Resources, cache: Path) -> None:
        self._weights = resources.file("siglip")
        self._cache = cache / f"prompts-{self._weights.parent.name}"
        with safe_open(self._weights, "numpy") as stored:
            self.scale = float(np.exp(stored.get_tensor("logit_scale").item()))
            self.bias = float(stored.get_tensor("logit_bias").item())

    def embed(self, prompts: Sequence[str]) -> np.ndarray:
        """Unit vectors (N, 768). Each prompt is computed once, and then read from the cache."""
        if new := [prompt for prompt in dict.fromkeys(prompts) if not self._path(prompt).exists()]:
            self._compute(new)
        return np.stack([np.load(self._path(prompt)) for prompt in prompts])

    def _path(self, prompt: str) -> Path:
        return self._cache / f"{hashlib.sha256(prompt.encode()).hexdigest()[:24]}.npy"

    def _compute(self, prompts: list[str]) -> None:
        import torch
        from transformers import SiglipModel, SiglipTokenizer

        from emocore_plugins.shared.pretrained import pretrained

        tokenizer = SiglipTokenizer(str(self._weights.with_name("spiece.model")))
        tower = pretrained(SiglipModel, self._weights).text_model.eval()
        self._cache.mkdir(parents=True, exist_ok=True)
        for start in tqdm(range(0, len(prompts), _PROMPTS_PER_CALL), "Prompts", disable=None):
            some = prompts[start : start + _PROMPTS_PER_CALL]
            tokens = tokenizer(some, padding="max_length", max_length=_TOKENS, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                vectors = torch.nn.functional.normalize(tower(input_ids=tokens.input_ids).pooler_output)
            for prompt, vector in zip(some, vectors.numpy(), strict=True):
                np.save(self._path(prompt), vector)


def embed_files(data: Path, files: Iterable[str], resources: Resources, cache: Path) -> np.ndarray:
    """(N, 768) for files named by their paths below `data`."""
    embedder = PictureEmbedder(resources)
    folder = cache / f"scenes-{resources.digests['siglip'][:8]}-{SPEC.revision}"

    def embedded(file: str) -> np.ndarray:
        path = folder / f"{file}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, embedder.embed([np.asarray(Image.open(data / file).convert("RGB"))])[0])
        return np.load(path)

    return np.stack([embedded(file) for file in tqdm(list(files), "Scenes", disable=None, leave=False)])


class CachingResources(Resources):
    """Keeps a network's answers on disk, by their input, so a change to the cropping never meets a stale answer."""

    def __init__(self, run: RecipeRun) -> None:
        super().__init__(run.bundled.store, run.bundled.device, run.bundled.threads)
        self._cache = run.cache.folder

    def network(self, spec: NetworkSpec) -> Network:
        network = super().network(spec)
        folder = self._cache / f"embeddings-{self.digests[str(spec.weights[0])][:8]}-{spec.revision}"
        folder.mkdir(parents=True, exist_ok=True)

        def run(inputs: Sequence[Any]) -> list[np.ndarray]:
            path = folder / f"{hashlib.sha256(inputs[0][0].pixels().tobytes()).hexdigest()[:24]}.npy"
            if not path.exists():
                np.save(path, network(*inputs)[0])
            return [np.load(path)]

        return Network(lambda: run, 1)
