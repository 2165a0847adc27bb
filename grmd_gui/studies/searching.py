"""Free search in one call, as `grmd search` does it."""

import warnings

from grmd_gui.common.arrays import Direction
from grmd_gui.common.memo import Memo
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.splits import can_train, obstacle
from grmd_gui.methods.settings import Settings
from grmd_gui.models.collection import Picture
from grmd_gui.models.finder import Finder, FreeQuery, Match
from grmd_gui.models.needs import default_method
from grmd_gui.models.search import Hit
from grmd_gui.models.untrained import WITHOUT_EXTRA, lacks_extra, untrained_searcher
from grmd_gui.studies.protocol import Protocol

_searchers, _trainers, _finders = Memo(2), Memo(2), Memo(4)


def search(
    dataset: Dataset,
    text: str | None = None,
    image: Picture | None = None,
    top: int = 10,
    *,
    like: Picture | None = None,
    match: Match = "all",
    method: str | Settings | None = None,
) -> list[Hit]:
    """Rank every item, whatever its split. What the first call prepares, later ones reuse.

    Parameters
    ----------
    text : str
        Find pictures for this sentence.
    image : a path or a Pillow image
        Find texts for this picture.
    like : a path, a Pillow image or an item's id
        Find pictures like this one.
    match : "all", "model" or "captions"
        What the query is matched against: the pictures, their captions and the model; the model
        alone; or the captions alone.
    method : a name or Settings, optional
        The model, which is trained on the training and validation splits.

    Returns
    -------
    The best `top` hits, each with `id`, `label`, `score` and `row`.

    Examples
    --------
    >>> from grmd_gui import load_dataset
    >>> dataset = load_dataset("sample")
    >>> dataset.texts[search(dataset, text="penguins", top=1)[0].row].split(".")[0]
    'penguin'
    """
    query = FreeQuery.of(dataset, text, image, like)
    if is_left_to_captions(query, match, dataset.image_encoder, dataset.text_encoder):
        warnings.warn(WITHOUT_EXTRA, stacklevel=2)
        match = "captions"
    settings = Settings.of(method) if isinstance(method, str) else method
    protocol = Protocol(seed=dataset.options.seed)
    return finder_for(dataset, query, match, settings, protocol).search(query, match, top).hits()


def is_left_to_captions(query: FreeQuery, match: Match, *encoders: str) -> bool:
    """Whether a search of everything must do without the image and text `encoders`."""
    return query.modality == "text" and match == "all" and lacks_extra(*encoders)


def finder_for(
    dataset: Dataset, query: FreeQuery, match: Match, settings: Settings | None, protocol: Protocol
) -> Finder:
    """Encodes and trains only what this query needs. Without `settings`, the default method."""
    if query.modality == "text" and match == "captions":
        return Finder(dataset)
    cannot_train = obstacle(dataset) or not can_train(dataset)
    if query.like or match == "captions" or (cannot_train and not settings):
        return Finder(dataset, _searchers.get(dataset, lambda: untrained_searcher(dataset)))
    key = dataset, protocol, settings, query.direction
    return _finders.get(key, lambda: _trained(*key))


def _trained(
    dataset: Dataset, protocol: Protocol, settings: Settings | None, direction: Direction
) -> Finder:
    settings = settings or Settings.of(default_method(dataset))
    trainer = _trainers.get((dataset, protocol), lambda: protocol.trainer(dataset))
    space = trainer.fit(settings[direction], direction).compact()
    return Finder(dataset, trainer.prepare(settings.method), settings.method, {direction: space})
