"""Parts of pictures that a network takes in place of an array, and cuts out wherever it runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from emocore.geometry import Region, halved


@dataclass(frozen=True)
class Cut(ABC):
    image: np.ndarray  # RGB
    _: KW_ONLY
    grey: bool = False  # leaves out the last axis
    mirrored: bool = False

    def pixels(self) -> np.ndarray:
        """As a CPU cuts it."""
        pixels = cv2.cvtColor(self._sampled(), cv2.COLOR_RGB2GRAY) if self.grey else self._sampled()
        return pixels[:, ::-1] if self.mirrored else pixels

    @abstractmethod
    def _sampled(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Crop(Cut):
    """What `region.crop` gives."""

    region: Region
    side: int
    antialias: bool = False
    extend: bool = False
    window: tuple[slice, slice] | None = None  # the rows and columns at which the picture is taken to end

    def _sampled(self) -> np.ndarray:
        image, region = self._windowed()
        return region.crop(image, self.side, antialias=self.antialias, extend=self.extend)

    def detached(self) -> "Crop":
        """With its own copy of the window, so that it can outlive the picture."""
        image, region = self._windowed()
        return replace(self, image=image.copy(), region=region, window=None)

    def extent(self) -> tuple[slice, slice]:
        """The window, with plain bounds that lie inside the picture."""
        (rows, columns), (height, width) = self.window or (slice(None), slice(None)), self.image.shape[:2]
        return slice(*rows.indices(height)), slice(*columns.indices(width))

    def _windowed(self) -> tuple[np.ndarray, Region]:
        if self.window is None:
            return self.image, self.region
        return self.image[self.window], self.region.within(*self.extent())


@dataclass(frozen=True)
class Resized(Cut):
    """The whole picture at another size and shape. Devices differ on "area" if one side grows and the other shrinks."""

    width: int
    height: int
    method: Literal["linear", "area", "bicubic"] = "linear"  # the last two do not alias

    def _sampled(self) -> np.ndarray:
        size = (self.width, self.height)
        if self.method == "bicubic":
            nearer = Image.fromarray(halved(self.image, 3 * self.width, 3 * self.height))  # Pillow copies it all
            return np.asarray(nearer.resize(size, Image.Resampling.BICUBIC, reducing_gap=3))
        return cv2.resize(self.image, size, interpolation=cv2.INTER_AREA if self.method == "area" else cv2.INTER_LINEAR)


Rows = np.ndarray | Sequence[Cut]  # one input of a network


def pixels_of(row: np.ndarray | Cut) -> np.ndarray:
    return row if isinstance(row, np.ndarray) else row.pixels()


def rows_of(rows: Sequence[np.ndarray | Cut]) -> Rows:
    """Cuts are left for the network's device, unless there are arrays among them."""
    cuts = [row for row in rows if isinstance(row, Cut)]
    return cuts if len(cuts) == len(rows) else np.stack([pixels_of(row) for row in rows])


def array_of(rows: Rows) -> np.ndarray:
    if isinstance(rows, np.ndarray):
        return rows
    distinct, places = without_repeats(rows)
    return np.stack([cut.pixels() for cut in distinct])[places]


def without_repeats(cuts: Sequence[Cut]) -> tuple[list[Cut], list[int]]:
    """Rows may share a cut. Each cut once, and each row's place among those."""
    distinct = {id(cut): cut for cut in cuts}
    places = {key: place for place, key in enumerate(distinct)}
    return list(distinct.values()), [places[id(cut)] for cut in cuts]
