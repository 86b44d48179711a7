"""Parts of pictures that a network takes in place of an array, and cuts out wherever it runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from emocore.geometry import Region, halved

LUMA = (0.299, 0.587, 0.114)  # the shares of red, green and blue in grey


@dataclass(frozen=True, eq=False)
class Cut(ABC):
    """Two are equal if they take the same pixels from the very same array."""

    image: np.ndarray  # RGB
    _: KW_ONLY
    grey: bool = False  # leaves out the last axis
    mirrored: bool = False

    def pixels(self) -> np.ndarray:
        """As a CPU cuts it."""
        pixels = cv2.cvtColor(self._sampled(), cv2.COLOR_RGB2GRAY) if self.grey else self._sampled()
        return pixels[:, ::-1] if self.mirrored else pixels

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cut) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        fields = (repr(one) if name == "window" else one for name, one in vars(self).items() if name != "image")
        return type(self), id(self.image), *fields

    @abstractmethod
    def _sampled(self) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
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

    def detached(self) -> Crop:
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


@dataclass(frozen=True, eq=False)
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


type Rows = np.ndarray | Sequence[Cut]  # one input of a network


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
    pixels = [cut.pixels() for cut in distinct]
    return np.stack([pixels[at][:, ::-1] if cut.mirrored else pixels[at] for at, cut in zip(places, rows, strict=True)])


def without_repeats(cuts: Sequence[Cut]) -> tuple[list[Cut], list[int]]:
    """Rows may share a cut, or mirror one. Each cut once and unmirrored, and each row's place among those."""
    distinct: dict[Cut, int] = {}
    plain = (replace(cut, mirrored=False) if cut.mirrored else cut for cut in cuts)
    places = [distinct.setdefault(cut, len(distinct)) for cut in plain]
    return list(distinct), places
