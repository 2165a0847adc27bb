"""The list of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from grmd_gui.cli.commands import (
    compare,
    evaluate,
    figures,
    info,
    methods,
    review,
    search,
    splits,
    study,
    train,
    tune,
    window,
)
from grmd_gui.cli.parsing import StrictCommand, grouped
from grmd_gui.cli.terminal import reporting

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def grmd(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """GRMD Explorer: browse, tune and compare image–text retrieval. Alone, opens the window."""
    if version:
        from importlib.metadata import version as version_of

        print(version_of("grmd-gui"))


_COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.open_,
    "info": info.info,
    "evaluate": evaluate.evaluate,
    "train": train.train,
    "search": search.search,
    "review": review.review,
    "methods": methods.methods,
    "splits": splits.splits,
    "compare": compare.compare,
    "tune": tune.tune,
    "study": study.study,
    "figures": figures.figures,
}
for name, command in _COMMANDS.items():
    app.command(name, cls=StrictCommand)(grouped(reporting()(command)))
