"""Batch augmentation of grey faces (N, 1, H, W) that run from 0 to 1."""

import torch
from torch.nn import functional

from emocore_plugins.shared.face_network import middle_tone


def _uniform(faces: torch.Tensor, low: float, high: float) -> torch.Tensor:
    return torch.empty(len(faces), 1, 1, 1, device=faces.device).uniform_(low, high)


def _coordinates(faces: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    steps = torch.linspace(-1, 1, faces.shape[-1], device=faces.device)
    return steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1)


def warped(faces: torch.Tensor, side: int, strength: float) -> torch.Tensor:
    """Mirror, turn, zoom and shift at random, and resample to `side` pixels."""
    angle, zoom, stretch, right, down = (_uniform(faces, -strength, strength).flatten() for _ in range(5))
    angle, zoom = 0.26 * angle, (0.16 * zoom - 0.02).exp()
    across = zoom * (0.07 * stretch).exp() * _uniform(faces, -1, 1).flatten().sign()
    rows = [
        across * angle.cos(),
        -zoom * angle.sin(),
        0.13 * right,
        across * angle.sin(),
        zoom * angle.cos(),
        0.13 * down,
    ]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), [len(faces), 1, side, side], align_corners=False)
    place = "cpu" if faces.is_mps else faces.device  # older MPS lacks this mode and this padding
    sampled = functional.grid_sample(faces.to(place), grid.to(place), "bicubic", "border", align_corners=False)
    return sampled.to(faces.device).clamp(0, 1)


def degraded(faces: torch.Tensor, strength: float) -> torch.Tensor:
    """Vary the tone and the light's direction, and make some faces as soft as a distant one."""
    x, y = _coordinates(faces)
    light = 1 + strength * (_uniform(faces, -0.25, 0.25) * x + _uniform(faces, -0.15, 0.15) * y)
    faces = faces ** (strength * _uniform(faces, -0.45, 0.45)).exp() * light
    small = functional.interpolate(faces, int(torch.randint(16, 33, ())), mode="bilinear", antialias=True)
    soft = functional.interpolate(small, faces.shape[-1], mode="bilinear")
    return torch.where(_uniform(faces, 0, 1) < 0.12, soft, faces)


def spotted(faces: torch.Tensor, textures: torch.Tensor, share: float) -> torch.Tensor:
    """Cover a small patch of some faces, which leaves them readable."""
    x, y = _coordinates(faces)
    within_x = (x - _uniform(faces, -1, 1)).abs() < _uniform(faces, 0.12, 0.4)
    within_y = (y - _uniform(faces, -1, 1)).abs() < _uniform(faces, 0.12, 0.4)
    return torch.where(within_x & within_y & (_uniform(faces, 0, 1) < share), textures, faces)


def hidden(faces: torch.Tensor, textures: torch.Tensor) -> torch.Tensor:
    """Make every face unreadable: masked from the nose down, mostly covered from any side, or replaced outright."""
    x, y = _coordinates(faces)
    across = ((x - _uniform(faces, -0.15, 0.15)) / _uniform(faces, 0.65, 1.3)).abs()
    down = ((y - _uniform(faces, 0.55, 0.75)) / _uniform(faces, 0.55, 0.8)).abs()
    mask = across**3 + down**3 < 1
    direction = _uniform(faces, 0, 2 * torch.pi)
    screen = x * direction.cos() + y * direction.sin() > _uniform(faces, -0.7, -0.25)
    kind = _uniform(faces, 0, 1)
    covered = torch.where(kind < 0.5, mask, screen | (kind > 0.75))
    flatness = _uniform(faces, 0, 1.3).clamp(max=1) * (kind <= 0.75)
    return torch.where(covered, torch.lerp(textures, _uniform(faces, 0, 1).expand_as(textures), flatness), faces)


def underexposed(faces: torch.Tensor, share: float) -> torch.Tensor:
    """Put some faces in deep shadow, where a few noisy grey levels are all that is left of them."""
    gamma = (_uniform(faces, -4.8, -2.0) / middle_tone(faces).clamp(0.01, 0.9).log()).clamp(1, 4)
    blotches = functional.interpolate(torch.randn_like(faces[..., ::3, ::3]), faces.shape[-1], mode="bilinear")
    dark = (255 * faces**gamma + _uniform(faces, 0, 0.7) * blotches).round().clamp(0, 255) / 255
    return torch.where(_uniform(faces, 0, 1) < share, dark, faces)


def masked(faces: torch.Tensor, wearers: torch.Tensor) -> torch.Tensor:
    """Give each face the real mask of a wearer, who is aligned like it. Half of the masks change their tone."""
    x, y = _coordinates(faces)
    inside = (x / _uniform(faces, 0.7, 1.0)).abs() ** 3 + ((y - 0.7) / _uniform(faces, 0.65, 0.85)).abs() ** 3
    wearers = torch.where(_uniform(faces, 0, 1) < 0.25, 1 - wearers, wearers) ** _uniform(faces, -0.7, 0.7).exp()
    return torch.lerp(faces, wearers, torch.sigmoid(12 * (1 - inside)))


def misplaced(faces: torch.Tensor) -> torch.Tensor:
    """What a mesh that fits wrongly frames: a face on its head or its side, or one eye."""
    side = faces.shape[-1]
    eye = functional.interpolate(faces[..., side // 8 : side * 9 // 16, side // 16 : side // 2], side, mode="bilinear")
    kind = _uniform(faces, 0, 1)
    return torch.where(kind < 0.6, faces.flip(2), torch.where(kind < 0.8, faces.transpose(2, 3), eye))
