"""The `.grmd` model file. docs/model-file.md describes the format."""

import json
import os
import zipfile
from pathlib import Path

import numpy as np

from grmd_gui.common.archive import DOCUMENT, rebuild, write_archive
from grmd_gui.common.arrays import DIRECTIONS, MODALITIES
from grmd_gui.common.errors import InputError, reading
from grmd_gui.common.guard import Guard
from grmd_gui.common.limits import require_memory, require_text_size, unpacked_size
from grmd_gui.features.encoder import Encoder
from grmd_gui.models.absent import description, saved_settings
from grmd_gui.models.model import Model

FORMAT = "grmd-model"
VERSION = 2


def save_model(model: Model, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write a `.grmd` file. An earlier model at `path` is replaced; any other file needs `force`.

    A failure or a kill midway leaves the earlier file whole.
    """
    write_model(model, Path(path).expanduser(), Guard(force=force))


def write_model(model: Model, path: Path, guard: Guard) -> None:
    contents = {
        "format": FORMAT,
        "format_version": VERSION,
        "method": model.settings.method.name,
        "about": description(model.settings.method),
        "parameters": model.settings.values(),
        "classes": model.classes,
        "encoders": model.encoders,
        "widths": model.widths,
        "dataset": {"name": model.dataset_name, "fingerprint": model.fingerprint},
        "split": model.split,
        "seed": model.seed,
        "trained_on": model.trained_on,
        "trained_pictures": model.trained_pictures,
        "spaces": model.spaces,
    }
    with guard.writing(path) as temporary:
        write_archive(temporary, contents)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Raises `InputError` for a missing, damaged, foreign or newer file."""
    file = Path(path).expanduser()
    if not file.exists():
        raise InputError(f"{file} does not exist.")
    if not zipfile.is_zipfile(file):
        raise InputError(f"{file} is not a GRMD model file, or it is truncated.")
    with reading(file, "a GRMD model"), zipfile.ZipFile(file) as archive:
        require_memory(unpacked_size(file), f"Unpacking {file}")
        document = {}
        if DOCUMENT in archive.namelist():
            require_text_size(archive.getinfo(DOCUMENT).file_size, file)
            document = json.loads(archive.read(DOCUMENT))
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"{file} is not a GRMD model file.")
        if document["format_version"] > VERSION:
            raise InputError(
                f"{file} is in format {document['format_version']}, from a newer release. This "
                f"one reads up to format {VERSION}; upgrade GRMD Explorer."
            )
        found = rebuild(document, archive)
        try:
            model = Model(
                settings=saved_settings(
                    found["method"], found["parameters"], found.get("about", {})
                ),
                spaces={direction: found["spaces"][direction] for direction in DIRECTIONS},
                encoders={modality: found["encoders"][modality] for modality in MODALITIES},
                widths={modality: int(found["widths"][modality]) for modality in MODALITIES},
                classes=tuple(map(str, found["classes"])),
                dataset_name=str(found["dataset"]["name"]),
                fingerprint=str(found["dataset"]["fingerprint"]),
                split=str(found["split"]),
                seed=int(found["seed"]),
                trained_on=found["trained_on"].astype(np.uint64),
                trained_pictures=np.asarray(found.get("trained_pictures", ()), dtype=np.uint64),
            )
            _try_out(model)
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
    return model


def _try_out(model: Model) -> None:
    """Parts that do not fit together fail here, where the failure can name the file."""
    if not all(isinstance(encoder, Encoder) for encoder in model.encoders.values()):
        raise InputError("its encoders are not ones that this release knows.")
    require_memory(64 * max(model.widths.values()), "One item")
    images, texts = (np.ones((1, model.widths[side]), dtype=np.float32) for side in MODALITIES)
    for direction in DIRECTIONS:
        if not np.isfinite(model.scores(images, texts, direction)).all():
            raise InputError("its arrays hold NaN or infinity.")
        space = model.spaces[direction]
        if space.chance:
            space.chance(space.embed("image", images), space.embed("text", texts))
