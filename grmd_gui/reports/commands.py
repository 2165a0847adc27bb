"""The command line that makes a result again, with no path that gives its author away."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from PIL import Image

from grmd_gui.common.arrays import DIRECTIONS
from grmd_gui.data.dataset import Dataset
from grmd_gui.data.loading import SAMPLE
from grmd_gui.methods.settings import Settings
from grmd_gui.models.added import Added
from grmd_gui.studies.entries import with_ours
from grmd_gui.studies.protocol import Protocol
from grmd_gui.studies.results import Entry

# A picture that has no file, such as a pasted one, is given one beside the export.
# The parts of a tuple are joined into one word, as in NAME=FILE.
Word: TypeAlias = str | Path | Image.Image | tuple[str | Path, ...]


@dataclass(frozen=True, eq=False)
class Command:
    words: tuple[Word, ...]

    def text(self, folder: Path) -> str:
        """As written into a file in `folder`."""
        shown = self._shown(folder)
        words = ["".join(shown.get(part, str(part)) for part in parts) for parts in self._parts()]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def where(self, folder: Path) -> str:
        """A sentence on where `text` runs; empty if that does not matter."""
        for shown in self._shown(folder).values():
            if not shown.startswith("~"):
                return f"Run this in the folder that holds {Path(shown).parts[0]}."
        return ""

    def _parts(self) -> list[tuple[str | Path, ...]]:
        words = (str(word) if isinstance(word, Image.Image) else word for word in self.words)
        return [word if isinstance(word, tuple) else (word,) for word in words]

    def _shown(self, folder: Path) -> dict[str | Path, str]:
        """How each path is written."""
        given = [part for parts in self._parts() for part in parts if isinstance(part, Path)]
        paths = list(map(_absolute, given))
        ancestors = [_absolute(folder), *_absolute(folder).parents]
        shared = (base for base in ancestors if all(base in path.parents for path in paths))
        base = next(shared, ancestors[-1])
        return {path: _discreet(_absolute(path), base) for path in given}


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path.expanduser()))  # noqa: PTH100  (links stay as the user named them)


def _discreet(path: Path, base: Path) -> str:
    """From `base`, the nearest folder that holds the export and all its inputs. Where that would
    spell out the whole path or the user's name, from the home folder, or else the bare name."""
    home = Path.home()
    if base != base.parent and home.name not in path.relative_to(base).parts[:-1]:
        shown = path.relative_to(base).as_posix()
    elif home != home.parent and path.is_relative_to(home):
        return f"~/{path.relative_to(home).as_posix()}"
    else:
        shown = path.name
    return f"./{shown}" if shown == SAMPLE or shown.startswith(("-", "~")) else shown


def command(
    verb: str,
    dataset: Dataset,
    methods: Sequence[Settings],
    protocol: Protocol,
    *more: Word,
    others: Sequence[Dataset] = (),
) -> Command:
    """`others` are further datasets, which were read with the same options."""
    words: list[Word] = ["grmd", verb]
    for each in (dataset, *others):
        words.append(SAMPLE if each.source == SAMPLE else Path(each.source))
    words += _method_options(methods)
    words += _reading_words(dataset, with_encoders="--model" not in more)
    if any(each.edits for each in (dataset, *others)):
        words.append("--edits")
    if protocol.split != "test":
        words += ["--split", protocol.split]
    chosen = {
        "--gallery": protocol.gallery,
        "--splits": protocol.splits,
        "--relevance": protocol.relevance,
        "--top": ",".join(map(str, protocol.cutoffs)),
        "--seed": protocol.seed,
    }
    for option, value in chosen.items():
        if value:
            words += [option, str(value)]
    if protocol.budget:
        words += ["--tune", "--budget", str(protocol.budget)]
    return Command((*words, *more))


def ours_option(entries: Sequence[Entry]) -> list[Word]:
    """Where the method that stands out is not the one that would by default."""
    if [entry.ours for entry in entries] == [entry.ours for entry in with_ours(entries)]:
        return []
    return ["--ours", next((entry.settings.method.name for entry in entries if entry.ours), "none")]


def _method_options(chosen: Sequence[Settings]) -> list[Word]:
    if not chosen:
        return []
    methods = list(dict.fromkeys(settings.method for settings in chosen))
    names: list[str | Path] = []
    words: list[Word] = []
    for method in methods:
        if issubclass(method, Added):
            words += ["--add", (f"{method.name}=", method.file)]
        elif method.file:
            names += [",", method.file, f":{method.__name__}"]
        else:
            names += [",", method.name]
    for method in methods:
        scope = f"{method.name}:" if len(methods) > 1 else ""
        for assignment in _assignments([found for found in chosen if found.method is method]):
            words += ["--set", scope + assignment]
    option = "--method" if len(chosen) == 1 and names else "--methods"
    return [option, tuple(names[1:]) or "none", *words]


def _assignments(variants: list[Settings]) -> list[str]:
    """For one method, at one setting or at every combination of some values."""
    lists: dict[str, list[object]] = {}
    for name in variants[0].method.parameters():
        i2t, t2i = ([found[side][name] for found in variants] for side in DIRECTIONS)
        targets = {name: i2t} if i2t == t2i else {f"i2t.{name}": i2t, f"t2i.{name}": t2i}
        lists |= {target: values for target, values in targets.items() if len(set(values)) > 1}
    fixed = []
    for assignment in variants[0].assignments():
        target = assignment.partition("=")[0]
        if target not in lists and target.partition(".")[2] not in lists:
            fixed.append(assignment)
    for target, values in lists.items():
        fixed.append(f"{target}={', '.join(map(str, dict.fromkeys(values)))}")
    return fixed


def _reading_words(dataset: Dataset, with_encoders: bool) -> list[Word]:
    mapping, encoders = reading_options(dataset)
    words: list[Word] = []
    for role, name in mapping.items():
        words += ["--map", f"{role}={name}"]
    for option, encoder in encoders.items() if with_encoders else ():
        words += [f"--{option.replace('_', '-')}", encoder]
    return words


def reading_options(dataset: Dataset) -> tuple[dict[str, str], dict[str, str | Path]]:
    """The mapping and the encoders that were chosen. An encoder in a folder is a path."""
    options, source = dataset.options, Path(dataset.source)
    mapping = dict(options.mapping)
    for role, name in mapping.items():
        if Path(name).is_absolute() and Path(name).exists():  # named from the dataset's folder
            mapping[role] = os.path.relpath(name, source if source.is_dir() else source.parent)
    named = {"image_encoder": options.image_encoder, "text_encoder": options.text_encoder}
    if options.image_encoder == options.text_encoder:
        named = {"encoder": options.image_encoder}
    encoders: dict[str, str | Path] = {}
    for option, encoder in named.items():
        if encoder:
            is_folder = os.sep in encoder and Path(encoder).expanduser().is_dir()
            encoders[option] = Path(encoder).expanduser() if is_folder else encoder
    return mapping, encoders
