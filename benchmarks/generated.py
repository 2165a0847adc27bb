"""Data of the paper's shapes, with real features' class structure and decaying spectrum."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import savemat

from grmd_gui.common.arrays import blocks


@dataclass(frozen=True)
class Shape:
    name: str
    train: int
    test: int
    image: int
    text: int
    classes: int
    several: bool = False  # labels overlap
    validation: int = 0  # how many of the training pairs are marked as that


WIKIPEDIA = Shape("Wikipedia", 2173, 693, 4096, 100, 10)
INRIA = Shape("INRIA", 10289, 4409, 4096, 1000, 100)
NUS_WIDE = Shape("NUS-WIDE", 198_000, 2000, 512, 1000, 21, several=True, validation=2000)
MANY_CLASSES = Shape("Classes", 9000, 3000, 128, 128, 1000)


def generate(shape: Shape, seed: int = 0):
    """float32 images and texts, and boolean labels; the training rows come first.

    Both modalities see a class centre and a part that the pair shares, each through its own noise.
    Their singular values fall as rank^−0.6, and they are non-negative like a network's outputs.
    """
    rng, n, latent = np.random.default_rng(seed), shape.train + shape.test, 64
    frequency = 1 / np.arange(3, shape.classes + 3) ** 0.5
    labels = np.eye(shape.classes, dtype=bool)[
        rng.choice(shape.classes, n, p=frequency / frequency.sum())
    ]
    if shape.several:
        labels |= rng.random(labels.shape) < frequency / frequency.sum()
    shared = labels @ rng.normal(size=(shape.classes, latent)) + 1.2 * rng.normal(size=(n, latent))
    sides = []
    for width in (shape.image, shape.text):
        spectrum = np.arange(1, width + 1) ** -0.6
        mixing = (spectrum[:, None] * rng.normal(size=(width, width))).astype(np.float32)
        values = np.empty((n, width), dtype=np.float32)
        for rows in blocks(n, width):
            sources = 1.6 * rng.standard_normal(values[rows].shape, dtype=np.float32)
            sources[:, :latent] += shared[rows]
            values[rows] = (sources @ mixing).clip(min=0)
        sides.append(values)
    return *sides, labels


def write_words(folder: Path, items: int = 12_000, words: int = 100_000, seed: int = 0) -> Path:
    """A MAT file of narrow image features and sparse word counts: 40 draws a text, by Zipf's law,
    a tenth of them from its class's own ordering of the vocabulary."""
    path = folder / f"words-{items}-{seed}.mat"
    if not path.exists():
        shape, rng = Shape("", items, 0, 64, 64, 20), np.random.default_rng(seed)
        images, _, labels = generate(shape, seed)
        frequency = 1 / np.arange(1, words + 1)
        drawn = rng.choice(words, (items, 40), p=frequency / frequency.sum())
        drawn[:, :4] = (drawn[:, :4] + 997 * (1 + labels.argmax(axis=1))[:, None]) % words
        places = np.arange(items).repeat(40), drawn.ravel()
        texts = sparse.csc_array((np.ones(drawn.size), places), (items, words))
        savemat(path, {"image_features": images, "text_features": texts, "labels": labels})
    return path


def write(shape: Shape, folder: Path, seed: int = 0) -> Path:
    path = folder / f"{shape.name}-{shape.train}-{seed}.npz"
    if not path.exists():
        images, texts, labels = generate(shape, seed)
        sizes = shape.train - shape.validation, shape.validation, shape.test
        split = np.repeat(["train", "val", "test"], sizes)
        np.savez(path, image_features=images, text_features=texts, labels=labels, split=split)
    return path
