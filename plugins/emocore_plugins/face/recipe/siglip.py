"""The vectors of `face_siglip`: SigLIP's text model on a few model-written prompts, and diffusionfer/'s ratings."""

import numpy as np

from emocore.labels import EMOTIONS
from emocore.training.recipes import RecipeRun
from emocore_plugins.shared.face_sets import emotion_places
from emocore_plugins.shared.siglip_cache import TextEmbedder

WORDS = {
    "angry": ("an angry face", "a furious person shouting", "a person scowling with anger"),
    "disgust": ("a disgusted face", "a person wrinkling their nose in disgust", "a person grimacing at a bad smell"),
    "fear": ("a scared face", "a terrified person", "a person screaming in fear"),
    "happy": ("a happy face", "a smiling person", "a laughing person"),
    "sad": ("a sad face", "a crying person", "a crying baby"),
    "surprise": ("a surprised face", "an astonished person with an open mouth", "an amazed person with wide eyes"),
    "neutral": ("a neutral face", "a calm person with no expression", "a serious person"),
    "covered": ("a person wearing a face mask", "a person in a surgical mask", "a face hidden by a scarf"),
}


def make(run: RecipeRun) -> None:
    embedder, places, names = TextEmbedder(run), emotion_places(run.data), (*EMOTIONS, "covered")
    vectors = embedder.embed([f"a black and white photo of {words}" for name in names for words in WORDS[name]])
    means = vectors.reshape(len(names), -1, vectors.shape[1]).mean(1)
    words = embedder.scale * means / np.linalg.norm(means, axis=1, keepdims=True)
    run.save("face-siglip", {"words": words.astype(np.float32), "dimensions": places})
