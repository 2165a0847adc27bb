"""What Typer lacks: groups of options, and a refusal of options that are given twice."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from typer.core import TyperCommand

from grmd_gui.cli.options import GROUPS


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        order = self.make_parser(ctx).parse_args(list(args))[2]
        for parameter in order:
            takes_one = not parameter.multiple and not getattr(parameter, "is_flag", False)
            if takes_one and order.count(parameter) > 1:
                ctx.fail(f"{parameter.opts[0]} is given more than once; it takes one value.")
        return super().parse_args(ctx, args)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is one of GROUPS is spread into its fields for Typer, and gathered
    again for the command."""
    given = inspect.signature(command).parameters.values()
    groups = {found.name: found.annotation for found in given if found.annotation in GROUPS}
    spread = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type
        )
        for group in groups.values()
        for field in fields(group)
    ]

    @functools.wraps(command)
    def gathering(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    parameters = [*(found for found in given if found.name not in groups), *spread]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering
