"""Pretrained networks as encoders. Torch is imported only when something must be encoded."""

from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grmd_gui.common.archive import storable
from grmd_gui.common.arrays import Array, Modality
from grmd_gui.common.errors import UnclearInput
from grmd_gui.common.progress import check
from grmd_gui.features import networks
from grmd_gui.features.encoder import Encoder

MODELS: dict[Modality, dict[str, str]] = {
    "image": {"dinov2": "facebook/dinov2-small", "resnet50": "microsoft/resnet-50"},
    "text": {"minilm": "sentence-transformers/all-MiniLM-L6-v2"},
}


class _Runner:
    """Runs networks here or, for the window, in a child process: importing torch holds the
    interpreter's lock for long enough to freeze it."""

    apart = False
    _child: Any = None

    def __call__(self, *arguments: Any) -> Array:
        if not self.apart:
            return networks.embed(*arguments)
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        self._child = self._child or ProcessPoolExecutor(max_workers=1)
        future = self._child.submit(networks.embed, *arguments)
        while not wait([future], timeout=0.1).done:
            check()
        check()  # closing the window ends the child
        if isinstance(future.exception(), BrokenProcessPool):
            self._child = None
        return future.result()

    def stop(self) -> None:
        if self._child:
            self._child.shutdown(kill_workers=True)
        self.apart, self._child = False, None


runner = _Runner()


def is_installed() -> bool:
    try:
        return all(find_spec(package) for package in ("torch", "transformers"))
    except ImportError:
        return False


@storable
@dataclass(frozen=True)
class Neural(Encoder):
    modality: Modality
    model: str  # a short name from MODELS, a Hugging Face name, or an absolute folder

    batch_size = 16

    @classmethod
    def named(cls, modality: Modality, name: str) -> "Neural":
        short = {full: short for short, full in MODELS[modality].items()}
        folder = Path(name).expanduser()
        if name not in MODELS[modality] and folder.is_dir():
            return cls(modality, str(folder.resolve()))
        return cls(modality, short.get(name, name))

    @property
    def name(self) -> str:
        return self.model

    @property
    def shelf(self) -> str:
        files = sorted(Path(self.model).glob("*")) if Path(self.model).is_absolute() else []
        stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return f"{self.modality}/{self.model}/{hash(tuple(stamps)) if stamps else 1}"

    def encode(self, items: Sequence[Any]) -> Array:
        if not is_installed():
            raise UnclearInput(
                f"The {self.name} encoder needs the neural extra. In the project's folder, run: "
                'pip install ".[neural]"\nOr use the encoders that need no download, which do far '
                "worse on photographs: --image-encoder classic --text-encoder tfidf"
            )
        model = MODELS[self.modality].get(self.model, self.model)
        return runner(self.modality, model, self.shelf, list(items))
