"""Captions that suit other pictures better than their own.

A pair's fit is the log of the chance that its picture picks its caption from a bank of rivals,
plus the same the other way. That is the partner's rank made smooth, and it forgives an item that
is close to nothing. The space is fitted without the pair's fold, so a wrong pair is not learnt.

Captions that were mixed up leave their true pictures free. So the worst pairs are then matched
among themselves, and a pair loses more fit the less of that matching it keeps.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grmd_gui.common.arrays import Array, Matrix, blocks, dense, unit_rows
from grmd_gui.common.progress import track
from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.calibrated.item_term import item_maps, reduction, shared_maps
from grmd_gui.methods.core.hubs import evenly
from grmd_gui.models.needs import shares_space
from grmd_gui.review.findings import CaptionDoubt

FOLDS = 5
FITTED = 10_000  # the most pairs that a space is fitted to
BANK = 2000
REMATCHED = 3000  # the most pairs, of the worst fifth
SHARPNESS = 3.0  # a rival that is better by one standard deviation is e³ times as likely
_BALANCINGS = 10
_MATCHING_WEIGHT = 2  # a fit sums two directions
_AXES = 128
_WORTH_SUGGESTING = 0.02  # the most of the bank that may suit a picture better than a suggestion


@dataclass(frozen=True, eq=False)
class _Placed:
    """Pairs in a space, as unit rows."""

    images: Array
    texts: Array
    pictures: Array  # which picture each is

    def at(self, positions: Array | slice) -> "_Placed":
        return _Placed(self.images[positions], self.texts[positions], self.pictures[positions])


class _Pairs:
    def __init__(self, dataset: Dataset, images: Matrix, texts: Matrix, rows: Array) -> None:
        self._pictures, self._is_shared = dataset.picture_of[rows], shares_space(dataset)
        self._images, self._texts = (self._prepared(side, rows) for side in (images, texts))

    def _prepared(self, features: Matrix, rows: Array) -> Array:
        """Of unit length; and outside a shared space, on their leading principal axes."""
        step = None
        if not self._is_shared:
            step = reduction(unit_rows(features[rows[evenly(len(rows), FITTED // 2)]]))
        parts = (unit_rows(features[rows[part]]) for part in blocks(len(rows), features.shape[1]))
        return np.concatenate([dense(step(p) if step else p).astype(np.float32) for p in parts])

    def space(self, trusted: Array) -> Callable[[Array], _Placed]:
        """What places any pairs in a space that is fitted to the `trusted` ones."""
        trusted = trusted[evenly(len(trusted), FITTED)]
        X, Y = self._images[trusted].astype(float), self._texts[trusted].astype(float)
        to_x, to_y = shared_maps(X, Y) if self._is_shared else item_maps(X, Y, _AXES)

        def placed(pairs: Array) -> _Placed:
            images = unit_rows(to_x(self._images[pairs])).astype(np.float32)
            texts = unit_rows(to_y(self._texts[pairs])).astype(np.float32)
            return _Placed(images, texts, self._pictures[pairs])

        return placed


def doubted_captions(
    dataset: Dataset, images: Matrix, texts: Matrix, rows: Array, top: int
) -> tuple[CaptionDoubt, ...]:
    """The `top` worst fits among these rows."""
    rows = rows[np.lexsort(dataset.keys[rows].T)]  # so that the file's order never matters
    pairs, everything = _Pairs(dataset, images, texts, rows), np.arange(len(rows))
    fold_of = np.unique(dataset.groups[rows], return_inverse=True)[1] % FOLDS
    if fold_of.max() == 0:  # one group holds them all
        fold_of = np.unique(dataset.picture_of[rows], return_inverse=True)[1] % FOLDS
    rivals = evenly(len(rows), BANK)
    fits, outranked = np.empty(len(rows)), np.empty(len(rows))
    for fold in track(np.unique(fold_of), "Checking captions"):
        held = everything[fold_of == fold]
        placed = pairs.space(everything[fold_of != fold])
        judged, bank = placed(held), placed(rivals)
        for part in track(blocks(len(held), BANK), "Comparing"):
            fits[held[part]], outranked[held[part]] = _fits(judged.at(part), bank)

    order = np.argsort(fits, kind="stable")
    worst, trusted = order[: min(REMATCHED, len(rows) // 5)], np.sort(order[len(rows) // 5 :])
    placed = pairs.space(trusted)
    bank = placed(rivals)
    fits[worst] += _MATCHING_WEIGHT * _kept_in_matching(placed(worst), bank)
    suspects = np.argsort(fits, kind="stable")[:top]
    owners = _better_captions(placed(suspects), bank)
    doubts = []
    for position, pair in enumerate(suspects.tolist()):
        other = int(rows[suspects[owners[position]]]) if position in owners else None
        text = dataset.texts[other] if dataset.texts and other is not None else ""
        doubts.append(CaptionDoubt(int(rows[pair]), float(outranked[pair]), other, text))
    return tuple(doubts)


def _fits(pairs: _Placed, bank: _Placed) -> tuple[Array, Array]:
    """Each pair's fit, and the share of the bank's captions that suit its picture better."""
    own = np.einsum("ij,ij->i", pairs.images, pairs.texts)[:, None]
    is_rival = pairs.pictures[:, None] != bank.pictures
    of_captions, of_pictures = pairs.images @ bank.texts.T, pairs.texts @ bank.images.T
    fits, scale = np.zeros(len(own)), _scale(bank)
    for cosines in (of_captions, of_pictures):
        odds = np.exp((scale * (cosines - own)).clip(-60, 60))
        fits -= np.log1p(odds.sum(axis=1, where=is_rival))
    better = ((of_captions > own) & is_rival).sum(axis=1)
    return fits, better / is_rival.sum(axis=1).clip(min=1)


def _scale(bank: _Placed) -> float:
    """From cosines to log odds."""
    return SHARPNESS / max(float((bank.images[:200] @ bank.texts[-200:].T).std()), 1e-6)


def _kept_in_matching(pairs: _Placed, bank: _Placed) -> Array:
    """The log of each caption's share that stays with its picture, once every picture and every
    caption has been scaled to a total of 1 (Sinkhorn's iteration)."""
    logits = _scale(bank) * (pairs.images @ pairs.texts.T).astype(float)
    shares = np.exp((logits - logits.max()).clip(min=-200))
    for _ in range(_BALANCINGS):
        shares /= shares.sum(axis=1, keepdims=True)
        shares /= shares.sum(axis=0)
    return np.log(shares.sum(axis=0, where=pairs.pictures[:, None] == pairs.pictures) + 1e-100)


def _better_captions(suspects: _Placed, bank: _Placed) -> dict[int, int]:
    """For some suspects, another whose caption seems to be theirs: among the suspects, that
    picture and that caption are each other's best, and few captions of the bank do better."""
    count = len(suspects.pictures)
    best_text, best_image = np.empty(count, np.intp), np.empty(count, np.intp)
    is_strong = np.empty(count, dtype=bool)
    for part in track(blocks(count, max(count, BANK)), "Matching captions"):
        cosines = suspects.images[part] @ suspects.texts.T
        best_text[part] = cosines.argmax(axis=1)
        best_image[part] = (suspects.texts[part] @ suspects.images.T).argmax(axis=1)
        ahead = suspects.images[part] @ bank.texts.T > cosines.max(axis=1)[:, None] + 1e-5
        is_strong[part] = ahead.mean(axis=1) <= _WORTH_SUGGESTING
    is_mutual = suspects.pictures[best_image[best_text]] == suspects.pictures
    is_foreign = suspects.pictures[best_text] != suspects.pictures
    found = np.flatnonzero(is_mutual & is_foreign & is_strong)
    return dict(zip(found.tolist(), best_text[found].tolist(), strict=True))
