"""Procedural table-top patterns, in [0, 1]. A picture takes a random window of one."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

TEXTURE_SIZE = 192
TEXTURE_COUNT = 192
GRAIN_SIZE = 1 << 17


@lru_cache(maxsize=None)
def texture_bank() -> np.ndarray:
    """Shape (count, size, size). It is the same in every process, so that an appearance can be stored."""
    rng = np.random.default_rng(0)
    makers = (_wood, _wood, _clouds, _stripes, _tiles, _speckle)
    bank = np.stack([makers[i % len(makers)](rng) for i in range(TEXTURE_COUNT)]).astype(np.float32)
    bank -= bank.min(axis=(1, 2), keepdims=True)
    return bank / np.maximum(bank.max(axis=(1, 2), keepdims=True), 1e-6)


@lru_cache(maxsize=None)
def sensor_grain() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(GRAIN_SIZE, np.float32)


def _noise(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=cv2.INTER_CUBIC)


def _axes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates on a plane seen in perspective, often square to the picture."""
    u = np.linspace(-1, 1, TEXTURE_SIZE, dtype=np.float32)
    v = u[:, None]
    depth = 1 + rng.uniform(0.1, 0.4) * v
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return (cos * u + sin * v) / depth, (cos * v - sin * u) / depth


def _clouds(rng: np.random.Generator) -> np.ndarray:
    falloff = rng.uniform(0.4, 0.9)
    return np.sum([_noise(rng, 3 << octave, 3 << octave) * falloff**octave for octave in range(6)], axis=0)


def _wood(rng: np.random.Generator) -> np.ndarray:
    across, _ = _axes(rng)
    across = across + rng.uniform(0, 0.06) * _noise(rng, 5, 5)
    lines = rng.standard_normal(int(rng.integers(30, 300)))
    grain = np.interp(across, np.linspace(-2, 2, len(lines)), lines)
    return grain + rng.uniform(0, 2) * np.sin(across * rng.uniform(15, 110)) + 0.3 * _noise(rng, 24, 24)


def _stripes(rng: np.random.Generator) -> np.ndarray:
    return np.tanh(rng.uniform(1, 10) * np.sin(_axes(rng)[0] * rng.uniform(8, 130)) + rng.uniform(-2, 2))


def _tiles(rng: np.random.Generator) -> np.ndarray:
    u, v = np.sin(np.multiply(_axes(rng), rng.uniform(6, 50)))
    return np.tanh(20 * u * v) if rng.random() < 0.5 else np.minimum(np.minimum(np.abs(u), np.abs(v)), 0.25)


def _speckle(rng: np.random.Generator) -> np.ndarray:
    size = int(rng.integers(20, TEXTURE_SIZE))
    return np.tanh(_noise(rng, size, size) + rng.uniform(-2, 2))
