"""Procedural table-top patterns, in [0, 1], and the sensor's grain. A picture takes a random window of each.

A pair of constants is the (low, high) of a uniform range. A frequency is in radians over half a texture.
"""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

TEXTURE_SIZE = 192  # Pixels, each way.
TEXTURE_COUNT = 192
GRAIN_SIZE = 1 << 17  # Samples.

_FLATTEST = 1e-6  # The least range by which a pattern is divided.
_PERSPECTIVE = (0.1, 0.4)  # How much farther one edge of a texture is than its middle.
_BIAS = (-2, 2)  # Between the light and dark parts of stripes and speckle.
_CLOUD_OCTAVES = 6
_COARSEST_CLOUD = 3  # Samples across.
_CLOUD_FALLOFF = (0.4, 0.9)  # From one octave to the next.
_WOOD_WAVINESS = (0, 0.06)
_WOOD_WAVES = 5  # Samples across.
_WOOD_LINES = (30, 300)
_WOOD_EXTENT = 2  # Half-textures that the lines cover each way, so that they reach the corners at any angle.
_RING_CONTRAST = (0, 2)
_RING_FREQUENCY = (15, 110)
_BLOTCH_CONTRAST = 0.3
_BLOTCHES = 24  # Samples across.
_STRIPE_SHARPNESS = (1, 10)
_STRIPE_FREQUENCY = (8, 130)
_TILE_FREQUENCY = (6, 50)
_CHEQUERED_SHARE = 0.5  # The other tiles have only joints.
_CHEQUER_SHARPNESS = 20
_JOINT_WIDTH = 0.25  # About, in radians.
_COARSEST_SPECKLE = 20  # Samples across.


@lru_cache(maxsize=None)
def texture_bank() -> np.ndarray:
    """Shape (count, size, size). It is the same in every process, so that an appearance can be stored."""
    rng = np.random.default_rng(0)
    makers = (_wood, _wood, _clouds, _stripes, _tiles, _speckle)
    bank = np.stack([makers[i % len(makers)](rng) for i in range(TEXTURE_COUNT)]).astype(np.float32)
    bank -= bank.min(axis=(1, 2), keepdims=True)
    return bank / np.maximum(bank.max(axis=(1, 2), keepdims=True), _FLATTEST)


@lru_cache(maxsize=None)
def sensor_grain() -> np.ndarray:
    """Standard normal noise, shape (GRAIN_SIZE,), the same in every process."""
    return np.random.default_rng(0).standard_normal(GRAIN_SIZE, np.float32)


def _noise(rng: np.random.Generator, samples: int) -> np.ndarray:
    """Smooth noise with this many independent samples each way."""
    coarse = rng.standard_normal((samples, samples), np.float32)
    return cv2.resize(coarse, (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=cv2.INTER_CUBIC)


def _axes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates on a plane seen in perspective, often square to the picture."""
    u = np.linspace(-1, 1, TEXTURE_SIZE, dtype=np.float32)
    v = u[:, None]
    depth = 1 + rng.uniform(*_PERSPECTIVE) * v
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    cos = float(np.cos(angle))
    sin = float(np.sin(angle))
    return (cos * u + sin * v) / depth, (cos * v - sin * u) / depth


def _clouds(rng: np.random.Generator) -> np.ndarray:
    falloff = rng.uniform(*_CLOUD_FALLOFF)
    octaves = [_noise(rng, _COARSEST_CLOUD * 2**octave) * falloff**octave for octave in range(_CLOUD_OCTAVES)]
    return np.sum(octaves, axis=0)


def _wood(rng: np.random.Generator) -> np.ndarray:
    across, _ = _axes(rng)
    across = across + rng.uniform(*_WOOD_WAVINESS) * _noise(rng, _WOOD_WAVES)
    shades = rng.standard_normal(int(rng.integers(*_WOOD_LINES)))
    lines = np.interp(across, np.linspace(-_WOOD_EXTENT, _WOOD_EXTENT, len(shades)), shades)
    rings = rng.uniform(*_RING_CONTRAST) * np.sin(across * rng.uniform(*_RING_FREQUENCY))
    return lines + rings + _BLOTCH_CONTRAST * _noise(rng, _BLOTCHES)


def _stripes(rng: np.random.Generator) -> np.ndarray:
    sharpness = rng.uniform(*_STRIPE_SHARPNESS)
    across, _ = _axes(rng)
    wave = np.sin(across * rng.uniform(*_STRIPE_FREQUENCY))
    return np.tanh(sharpness * wave + rng.uniform(*_BIAS))


def _tiles(rng: np.random.Generator) -> np.ndarray:
    u, v = np.sin(np.multiply(_axes(rng), rng.uniform(*_TILE_FREQUENCY)))
    if rng.random() < _CHEQUERED_SHARE:
        return np.tanh(_CHEQUER_SHARPNESS * u * v)
    return np.minimum(np.minimum(np.abs(u), np.abs(v)), _JOINT_WIDTH)


def _speckle(rng: np.random.Generator) -> np.ndarray:
    samples = int(rng.integers(_COARSEST_SPECKLE, TEXTURE_SIZE))
    return np.tanh(_noise(rng, samples) + rng.uniform(*_BIAS))
