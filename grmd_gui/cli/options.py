"""The options that commands share, declared once."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from grmd_gui.cli.terminal import notify
from grmd_gui.common.errors import InputError

if TYPE_CHECKING:
    from grmd_gui.common.guard import Guard
    from grmd_gui.data.dataset import Dataset
    from grmd_gui.data.loading import Listing
    from grmd_gui.methods.settings import Settings
    from grmd_gui.models.model import Model
    from grmd_gui.studies.parallel import Workers
    from grmd_gui.studies.protocol import Protocol
    from grmd_gui.studies.results import Entry

DatasetName = Annotated[
    str, Argument(metavar="DATASET", help="A file, a folder, or the word sample.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
ModelFile = Annotated[Path | None, Option("--model", help="A saved model, used as it is.")]
Top = Annotated[
    list[str] | None,
    Option(
        metavar="R,R", help="Cut-offs for MAP, precision and recall. The first is the headline's."
    ),
]
Split = Annotated[Literal["test", "validation"], Option(help="Where the queries come from.")]
Force = Annotated[
    bool, Option("--force", help="Replace files of your own. An input is never replaced.")
]
Right = Annotated[list[str] | None, Option(metavar="ID", help="Re-rank towards this result.")]
Wrong = Annotated[list[str] | None, Option(metavar="ID", help="Re-rank away from this result.")]
Add = Annotated[
    list[str] | None,
    Option(
        metavar="NAME=FILE",
        help="A row from your embeddings, hash codes, scores or saved model. {split} in FILE "
        "counts from 0.",
    ),
]
Splits = Annotated[
    int | None,
    Option(min=1, max=1000, metavar="N", help="Seeded random splits, not the dataset's own."),
]
Tune = Annotated[bool, Option("--tune", help="Tune each method on validation data first.")]
Budget = Annotated[
    int | None,
    Option(
        min=1,
        max=10_000,
        help="Settings tried for each direction: 20 with --tune. In tune it is 60, or 160 for "
        "GRMD and MDCR.",
    ),
]
_DEEPEST = 10_000_000


@dataclass(frozen=True)
class Reading:
    map: Annotated[
        list[str] | None,
        Option(metavar="ROLE=NAME", help="Name a variable or column, as in image=photo."),
    ] = None
    encoder: Annotated[
        str | None,
        Option(help="For both: siglip2 (the default), a Hugging Face name or a folder."),
    ] = None
    image_encoder: Annotated[
        str | None, Option(help="dinov2, resnet50, classic, a Hugging Face name or a folder.")
    ] = None
    text_encoder: Annotated[
        str | None, Option(help="minilm, tfidf, lda, a Hugging Face name or a folder.")
    ] = None
    seed: Annotated[int, Option(min=0, max=2**31, help="For splits and random starts.")] = 0
    # The window applies them anyway, so asking for them is no new way to read its data.
    edits: Annotated[
        bool, Option("--edits", help="Apply the edits made in the window's Review tab.")
    ] = field(default=False, compare=False)

    def choices(self) -> dict[str, Any]:
        """As `load_dataset` takes them."""
        for text in self.map or ():
            if "=" not in text:
                raise InputError(f"Write --map ROLE=NAME, as in --map image=photo; not {text!r}.")
        _refuse_repeats("--map", self.map)
        if self.encoder and self.image_encoder and self.text_encoder:
            raise InputError("--encoder would have no effect, since each side has its own named.")
        return {
            "mapping": dict(text.split("=", 1) for text in self.map or ()),
            "image_encoder": self.image_encoder or self.encoder,
            "text_encoder": self.text_encoder or self.encoder,
            "seed": self.seed,
        }

    def listing(self, name: str) -> "Listing":
        from grmd_gui.data.dataset import ImportOptions
        from grmd_gui.data.loading import read_listing, with_stored_edits

        listing = read_listing(name, ImportOptions(**self.choices()))
        finish = with_stored_edits if self.edits else _noting_edits
        return replace(listing, finish=finish, needs_check=self.edits)

    def load(self, name: str) -> "Dataset":
        return self.listing(name).checked()

    def model(self, path: Path) -> "Model":
        """It brings its own encoders; an option may only say where a copy of its network is."""
        from grmd_gui.common.arrays import MODALITIES
        from grmd_gui.features.extraction import ENCODERS
        from grmd_gui.features.neural import MODELS, Neural
        from grmd_gui.models.file import load_model

        model = load_model(path)
        for side in MODALITIES:
            name, own = self.choices()[f"{side}_encoder"], model.encoders[side]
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
        return model


@dataclass(frozen=True)
class Scoring:
    relevance: Annotated[
        Literal["class", "pair"] | None,
        Option(
            help="A shared label, or the query's own partner. Default: class if there are labels."
        ),
    ] = None
    gallery: Annotated[
        Literal["test", "train", "db"] | None,
        Option(help="What is ranked. Default: db where the file has one, else test."),
    ] = None

    def protocol(self, reading: Reading, top: list[str] | None = None, **more: Any) -> "Protocol":
        from grmd_gui.studies.protocol import Protocol

        return Protocol(
            gallery=self.gallery,
            cutoffs=_cutoffs(top),
            seed=reading.seed,
            relevance=self.relevance,
            **more,
        )

    def note_idle(self, *names: str) -> None:
        """Scripts give every command the same options, so one that does no harm is not refused."""
        notify(f"--{name} has no effect on this command." for name in names if getattr(self, name))


@dataclass(frozen=True)
class Rows:
    methods: Annotated[
        str | None,
        Option(metavar="A,B|all|none", help="Names from grmd methods, or your own as my.py:Class."),
    ] = None
    add: Add = None
    ours: Annotated[
        str | None,
        Option(metavar="NAME|none", help="The method that stands out. Default: your own first."),
    ] = None


@dataclass(frozen=True)
class Training:
    method: Annotated[
        str | None,
        Option(
            help="See grmd methods; or my.py:Class. Default: grmd; without labels, adapted or cca."
        ),
    ] = None
    preset: Annotated[
        str | None, Option(help="GRMD's parameters: wikipedia, pascal (the default) or inria.")
    ] = None
    set: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="As in lambda=0.3, or for one direction t2i.beta1=1. To compare, bits=16,32.",
        ),
    ] = None

    def settings(self, default: str) -> "Settings":
        chosen = self.entries(Rows(), default)
        if len(chosen) > 1:
            raise InputError(
                "--method takes one name here, and --set one value. For several, use grmd compare."
            )
        return chosen[0].settings

    def entries(self, rows: Rows, default: str, with_grmd: bool = False) -> "list[Entry]":
        """`with_grmd` says that GRMD runs too, whichever methods are named."""
        from grmd_gui.studies.entries import entries_for

        if rows.methods is not None and self.method is not None:
            raise InputError("Give --method or --methods, not both.")
        _refuse_repeats("--set", self.set)
        names = rows.methods or self.method or default
        chosen = entries_for(names, rows.add or (), self.preset, self.set or (), rows.ours)
        if self.preset and not with_grmd and not any(e.settings.has_presets for e in chosen):
            # Scripts give every method the same options, so this one is not refused.
            notify(["--preset is for GRMD and MDCR only; these methods keep their own defaults."])
        return chosen

    def asks_for_all(self, rows: Rows, default: str) -> bool:
        names = (rows.methods or self.method or default).split(",")
        return "all" in (name.strip().lower() for name in names)

    def refuse_beside(self, model: Path | None) -> None:
        if model and self != Training():
            raise InputError("--model is used as it was saved; drop --method, --preset and --set.")


@dataclass(frozen=True)
class Spreading:
    jobs: Annotated[
        int | None, Option(min=1, max=1024, help="How many processes. Default: one for each core.")
    ] = None
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None

    def workers(self) -> "Workers":
        from grmd_gui.studies.parallel import Workers

        if self.jobs and self.cluster:
            raise InputError("--jobs counts local processes; a cluster uses all its workers.")
        return Workers(self.jobs, self.cluster)


GROUPS = (Reading, Scoring, Rows, Training, Spreading)


def trials(tune: bool, budget: int | None) -> int:
    """How many settings each method may try before it is scored."""
    from grmd_gui.studies.tuning import COMPARISON_BUDGET

    if not tune:
        if budget:
            raise InputError("--budget would have no effect without --tune.")
        return 0
    return budget or COMPARISON_BUDGET


def guard_for(dataset: "Dataset", force: bool, model: Path | None = None) -> "Guard":
    from grmd_gui.common.guard import Guard
    from grmd_gui.models.inputs import inputs_of

    return Guard(inputs_of(dataset, model), force)


def refuse_idle_force(force: bool, output: object) -> None:
    if force and not output:
        raise InputError("--force would have no effect, since nothing is to be written.")


def _noting_edits(dataset: "Dataset") -> "Dataset":
    from grmd_gui.data.edit_store import on_unused

    notify(on_unused(dataset, "Add --edits."))
    return dataset


def _cutoffs(top: list[str] | None) -> tuple[int, ...]:
    words = [word.strip() for text in top or () for word in text.split(",")]
    for word in words:
        if not (word.isdecimal() and len(word) < 10 and 1 <= int(word) <= _DEEPEST):
            raise InputError(f"--top takes whole numbers from 1 to {_DEEPEST:,}, not {word!r}.")
    return tuple(dict.fromkeys(map(int, words)))


def _refuse_repeats(option: str, assignments: list[str] | None) -> None:
    values: dict[str, str] = {}
    for assignment in assignments or ():
        name, _, value = assignment.partition("=")
        if values.setdefault(name.strip().lower(), value) != value:
            raise InputError(f"{option} gives {name.strip()} two values; choose one.")
