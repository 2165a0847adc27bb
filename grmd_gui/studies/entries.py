"""The rows of a comparison, from the names and assignments that a user types."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from grmd_gui.common.errors import InputError
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.registry import installed, method_named
from grmd_gui.methods.settings import DEFAULT_PRESET, Settings
from grmd_gui.models.added import added
from grmd_gui.studies.results import Entry


def entries_for(
    names: str,
    additions: Iterable[str] = (),
    preset: str | None = None,
    assignments: Iterable[str] = (),
    ours: str | None = None,
) -> list[Entry]:
    """For `a,b`, `all` or `none`, and then each `NAME=FILE`.

    An assignment goes to each method that has its parameter, or written as `jrl:lambda=2` to that
    one alone. With several values, as in `bits=16,32`, it makes a row of each.
    """
    methods = [*_named(names), *map(addition, additions)]
    if not methods:
        raise InputError("There is no method to run. Name one, or add results with --add.")
    seen = [method.name.lower() for method in methods]
    for name in seen:
        if seen.count(name) > 1:
            raise InputError(
                f"{name} is named twice. To run a method at several settings, give --set a list, "
                "as in bits=16,32."
            )
    entries = [Entry.of(Settings.of(method, preset or DEFAULT_PRESET)) for method in methods]
    for assignment in assignments:
        entries = assigned(entries, assignment)
    return with_ours(entries, ours)


def addition(text: str) -> type[Method]:
    name, equals, file = (part.strip() for part in text.partition("="))
    if not (name and equals and file):
        raise InputError(f"Write --add NAME=FILE, as in --add Ours=ours.npz; not {text!r}.")
    return added(name, file)


def with_ours(entries: Sequence[Entry], name: str | None = None) -> list[Entry]:
    """Marks the method to stand out: the named one or `none`; by default the user's first."""
    methods = [entry.settings.method for entry in entries]
    if name is None:
        chosen = next((method for method in methods if method.is_own), None)
    else:
        chosen = next((method for method in methods if method.name.lower() == name.lower()), None)
        if not chosen and name.lower() != "none":
            known = ", ".join(dict.fromkeys(method.name for method in methods))
            raise InputError(f"{name} cannot be ours, since it is not among {known}.")
    return [replace(entry, ours=entry.settings.method is chosen) for entry in entries]


def _named(names: str) -> list[type[Method]]:
    methods: list[type[Method]] = []
    for name in map(str.strip, names.split(",")):
        if name.lower() == "all":
            methods += installed().values()
        elif name.lower() != "none":
            methods.append(method_named(name))
    return methods


def assigned(entries: list[Entry], text: str) -> list[Entry]:
    target, equals, values = text.partition("=")
    scope, _, target = (part.strip() for part in target.rpartition(":"))
    name = target.rpartition(".")[2].lower()
    within = [e for e in entries if scope.lower() in ("", e.settings.method.name.lower())]
    if not within:
        names = ", ".join(dict.fromkeys(entry.settings.method.name for entry in entries))
        raise InputError(
            f"{text!r} is for {scope}, which is not among the chosen methods: {names}."
        )
    # Where none has the parameter, the first one says so.
    chosen = [e for e in within if name in e.settings.method.parameters()] or within[:1]
    found = []
    for entry in entries:
        found += _variants(entry, target + equals, values) if entry in chosen else [entry]
    return found


def _variants(entry: Entry, start: str, listed: str) -> list[Entry]:
    """`start` is such as `t2i.beta1=`."""
    values = list(dict.fromkeys(value.strip() for value in listed.split(",")))
    if re.fullmatch(r"0,\d+", listed.strip()):  # a decimal comma, most likely
        raise InputError(
            f"{start}{listed} could be one number or two. Write 0.{values[1]} or 0.0,{values[1]}."
        )
    variants = [replace(entry, settings=entry.settings.assigned([start + v])) for v in values]
    if len(values) == 1:
        return variants
    target = start.rstrip("=").lower()
    direction, _, name = target.rpartition(".")
    shown = f"{direction.upper()} {entry.settings.method.parameters()[name].symbol}".strip()
    return [
        replace(
            found,
            name=f"{entry.name} {target}={value}",
            variant=f"{entry.variant}, {shown} = {value}",
        )
        for found, value in zip(variants, values, strict=True)
    ]
