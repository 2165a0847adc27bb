"""Refuses an option that is given twice, where the parser would keep only the last."""

from typing import Any

from typer.core import TyperCommand


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        order = self.make_parser(ctx).parse_args(list(args))[2]
        for parameter in order:
            takes_one = not parameter.multiple and not getattr(parameter, "is_flag", False)
            if takes_one and order.count(parameter) > 1:
                ctx.fail(f"{parameter.opts[0]} is given more than once; it takes one value.")
        return super().parse_args(ctx, args)
