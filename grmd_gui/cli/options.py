"""The options that commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from grmd_gui.cli.terminal import notify
from grmd_gui.common.errors import InputError

if TYPE_CHECKING:
    from grmd_gui.common.guard import Guard
    from grmd_gui.data.dataset import Dataset
    from grmd_gui.methods.settings import Settings
    from grmd_gui.models.model import Model
    from grmd_gui.studies.comparison import Protocol
    from grmd_gui.studies.parallel import Workers

Source = Annotated[str, Argument(metavar="DATASET", help="A file, a folder, or the word sample.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
ModelFile = Annotated[Path | None, Option("--model", help="A saved model, used as it is.")]
Top = Annotated[int | None, Option(min=1, metavar="R", help="Measure MAP@R, not MAP over all.")]
Split = Annotated[Literal["test", "validation"], Option(help="Where the queries come from.")]
Force = Annotated[
    bool, Option("--force", help="Replace files of your own. An input is never replaced.")
]
Right = Annotated[list[str] | None, Option(metavar="ID", help="Re-rank towards this result.")]
Wrong = Annotated[list[str] | None, Option(metavar="ID", help="Re-rank away from this result.")]


@dataclass(frozen=True)
class Reading:
    map: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="Name a variable or column, as in image=photo."),
    ] = None
    image_encoder: Annotated[
        str | None, Option(help="dinov2, resnet50, classic, a Hugging Face name or a folder.")
    ] = None
    text_encoder: Annotated[
        str | None, Option(help="minilm, tfidf, lda, a Hugging Face name or a folder.")
    ] = None
    seed: Annotated[int, Option(min=0, max=2**31, help="For splits and random starts.")] = 0
    gallery: Annotated[
        Literal["test", "train", "db"] | None,
        Option(help="What is ranked. Default: db where the file has one, else test."),
    ] = None

    def choices(self) -> dict[str, Any]:
        """As `load_dataset` takes them."""
        if bad := [text for text in self.map or () if "=" not in text]:
            raise InputError(f"Write --map ROLE=NAME, as in --map image=photo; not {bad[0]!r}.")
        _refuse_repeats("--map", self.map)
        return {
            "mapping": dict(text.split("=", 1) for text in self.map or ()),
            "image_encoder": self.image_encoder,
            "text_encoder": self.text_encoder,
            "seed": self.seed,
        }

    def load(self, source: str) -> "Dataset":
        from grmd_gui.data.loading import load_dataset

        return load_dataset(source, **self.choices())

    def protocol(self, **more: Any) -> "Protocol":
        from grmd_gui.studies.comparison import Protocol

        return Protocol(gallery=self.gallery, seed=self.seed, **more)

    def note_idle_gallery(self, reason: str) -> None:
        """Scripts give every command the same options, so one that does no harm is not refused."""
        if self.gallery:
            notify([f"--gallery has no effect here: {reason}."])

    def refuse_other_encoders(self, model: "Model") -> None:
        """An option may still say where a copy of the model's own network is."""
        from grmd_gui.common.arrays import MODALITIES
        from grmd_gui.features.extraction import ENCODERS
        from grmd_gui.features.neural import MODELS, Neural

        for side, name in zip(MODALITIES, (self.image_encoder, self.text_encoder), strict=True):
            own = model.encoders[side]
            own = getattr(own, "whole", own)  # within patches
            if not name or name in (own.name, MODELS[side].get(own.name)):
                continue
            if isinstance(own, Neural) and name not in ENCODERS[side]:
                other = Neural.named(side, name)
                if other.name == own.name or other.identity == own.identity:
                    continue
            raise InputError(
                f"--model brings its own {side} encoder, {own.name}, and {name} is not that one."
            )


@dataclass(frozen=True)
class Training:
    method: Annotated[str | None, Option(help="See grmd methods. Default: grmd.")] = None
    preset: Annotated[
        str | None, Option(help="GRMD's parameters: wikipedia, pascal (the default) or inria.")
    ] = None
    set: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="As in lambda=0.3, or for one direction t2i.beta1=1."),
    ] = None

    def settings(self) -> "Settings":
        chosen = self.several(None)
        if len(chosen) > 1:
            raise InputError("--method takes one name here. For several, use grmd compare.")
        return chosen[0]

    def several(
        self, names: str | None, default: str = "grmd", with_grmd: bool = False
    ) -> "list[Settings]":
        """`names` is --methods. `with_grmd` says that GRMD runs too, whichever are named."""
        from grmd_gui.methods.settings import several

        if names is not None and self.method is not None:
            raise InputError("Give --method or --methods, not both.")
        _refuse_repeats("--set", self.set)
        chosen = several(names or self.method or default, self.preset, self.set or ())
        if self.preset and not with_grmd and not any(found.has_presets for found in chosen):
            # Scripts give every method the same options, so this one is not refused.
            notify(["--preset is for GRMD and MDCR only; these methods keep their own defaults."])
        return chosen

    def refuse_beside(self, model: Path | None) -> None:
        if model and self != Training():
            raise InputError("--model is used as it was saved; drop --method, --preset and --set.")


@dataclass(frozen=True)
class Spreading:
    jobs: Annotated[int | None, Option(min=1, max=1024, help="Processes. Default: one a core.")] = (
        None
    )
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None

    def workers(self) -> "Workers":
        from grmd_gui.studies.parallel import Workers

        if self.jobs and self.cluster:
            raise InputError("--jobs counts local processes; a cluster uses all its workers.")
        return Workers(self.jobs, self.cluster)


def _refuse_repeats(option: str, assignments: list[str] | None) -> None:
    values: dict[str, str] = {}
    for assignment in assignments or ():
        name, _, value = assignment.partition("=")
        if values.setdefault(name.strip().lower(), value) != value:
            raise InputError(f"{option} gives {name.strip()} two values; choose one.")


def guard_for(dataset: "Dataset", force: bool, model: Path | None = None) -> "Guard":
    from grmd_gui.common.guard import Guard
    from grmd_gui.models.inputs import inputs_of

    return Guard(inputs_of(dataset, model), force)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no option groups, so a parameter of one of the types above is spread into its
    fields for Typer, and gathered again for the command."""
    given = inspect.signature(command).parameters.values()
    groups = {p.name: p.annotation for p in given if p.annotation in (Reading, Training, Spreading)}
    spread = [
        inspect.Parameter(
            f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.type
        )
        for group in groups.values()
        for f in fields(group)
    ]

    @functools.wraps(command)
    def gathering(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    parameters = [*(p for p in given if p.name not in groups), *spread]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering
