"""SigLIP's vectors of prompts and pictures, kept in the cache. For recipes only: a run uses stored text vectors."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors import safe_open
from tqdm import tqdm

from emocore.plugin import Network, NetworkSpec, Resources
from emocore.training.recipes import RecipeRun, fingerprint
from emocore_plugins.shared.siglip import PictureEmbedder

_TOKENS = 64  # SigLIP attends to the padding and reads its last place, so no other length gives the same vector
_PROMPTS_PER_CALL = 16


class TextEmbedder:
    """`sigmoid(scale * picture @ text + bias)` is SigLIP's chance that the text is the picture's caption."""

    def __init__(self, run: RecipeRun) -> None:
        self._weights, self._cache = run.bundled.file("siglip"), run.cache
        self.digest = run.bundled.store.digest("siglip")
        with safe_open(self._weights, "numpy") as stored:
            self.scale = float(np.exp(stored.get_tensor("logit_scale").item()))
            self.bias = float(stored.get_tensor("logit_bias").item())

    def embed(self, prompts: Sequence[str]) -> np.ndarray:
        """Unit vectors (N, 768). Each prompt is computed once. A new one loads torch, and needs `sentencepiece`."""
        keys = {prompt: fingerprint("prompt", self.digest, prompt) for prompt in prompts}
        vectors = {prompt: self._cache.get(key) for prompt, key in keys.items()}
        if new := [prompt for prompt, vector in vectors.items() if vector is None]:
            for prompt, vector in zip(new, self._computed(new), strict=True):
                self._cache.put(keys[prompt], vector)
                vectors[prompt] = vector
        return np.stack([vectors[prompt] for prompt in prompts])

    def _computed(self, prompts: list[str]) -> Iterable[np.ndarray]:
        import torch
        from transformers import SiglipModel, SiglipTokenizer

        from emocore_plugins.shared.pretrained import pretrained

        tokenizer = SiglipTokenizer(str(self._weights.with_name("spiece.model")))
        tower = pretrained(SiglipModel, self._weights).text_model.eval()
        for start in tqdm(range(0, len(prompts), _PROMPTS_PER_CALL), "Prompts", disable=None):
            some = prompts[start : start + _PROMPTS_PER_CALL]
            tokens = tokenizer(some, padding="max_length", max_length=_TOKENS, truncation=True, return_tensors="pt")
            with torch.inference_mode():
                vectors = torch.nn.functional.normalize(tower(input_ids=tokens.input_ids).pooler_output)
            yield from vectors.numpy()


class CachingResources(Resources):
    """Keeps a network's answers by their input picture, so a change to the cropping never meets a stale answer."""

    def __init__(self, run: RecipeRun) -> None:
        super().__init__(run.bundled.store, run.bundled.device, run.bundled.threads)
        self._cache = run.cache

    def network(self, spec: NetworkSpec) -> Network:
        network = super().network(spec)
        identity = self.digests[str(spec.weights[0])], spec.revision

        def answer(inputs: Sequence[Any]) -> list[np.ndarray]:
            pixels = hashlib.sha256(inputs[0][0].pixels().tobytes()).hexdigest()
            return self._cache.remembered(lambda: network(*inputs), identity, pixels)

        return Network(lambda: answer, 1)


def embed_files(run: RecipeRun, files: Iterable[Path]) -> np.ndarray:
    """(N, 768): each picture's scene embedding."""
    embedder, shown = PictureEmbedder(CachingResources(run)), tqdm(list(files), "Scenes", disable=None, leave=False)
    return np.concatenate([embedder.embed([np.asarray(Image.open(file).convert("RGB"))]) for file in shown])
