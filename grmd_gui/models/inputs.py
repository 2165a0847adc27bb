"""The files that a result is made from, which writing it must never replace."""

from pathlib import Path

from grmd_gui.common.arrays import MODALITIES
from grmd_gui.data.dataset import Dataset


def inputs_of(dataset: Dataset, *more: Path | None) -> list[Path]:
    """The dataset's files and pictures, the files of its local encoders, and `more`."""
    inputs = [*dataset.files, *(dataset.pictures or ())]
    for modality in MODALITIES:
        folder = Path(dataset.encoder(modality)).expanduser()
        if (folder / "config.json").is_file() or (folder / "modules.json").is_file():
            inputs += folder.glob("*.json")
            inputs += folder.glob("*.safetensors")
    return inputs + [path.expanduser() for path in more if path]
