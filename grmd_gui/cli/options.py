"""The options that commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from grmd_gui.common.errors import InputError

if TYPE_CHECKING:
    from grmd_gui.data.dataset import Dataset
    from grmd_gui.methods.settings import Settings
    from grmd_gui.studies.comparison import Protocol
    from grmd_gui.studies.parallel import Workers

Source = Annotated[str, Argument(metavar="DATASET", help="A file, a folder, or the word sample.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
ModelFile = Annotated[Path | None, Option("--model", help="A saved model, used as it is.")]
Top = Annotated[int | None, Option(min=1, metavar="R", help="Measure MAP@R, not MAP over all.")]
Split = Annotated[Literal["test", "validation"], Option(help="Where the queries come from.")]
Budget = Annotated[int, Option(min=1, max=10_000, help="Settings tried for each direction.")]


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
        return self.several(self.method or "grmd")[0]

    def several(self, names: str | None) -> "list[Settings]":
        from grmd_gui.methods.settings import several

        return several(names or self.method or "grmd", self.preset, self.set or ())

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

        return Workers(self.jobs, self.cluster)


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
