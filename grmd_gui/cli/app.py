"""The list of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from grmd_gui.cli import basics, studies
from grmd_gui.cli.options import grouped
from grmd_gui.cli.repeats import StrictCommand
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
    "open": basics.open_,
    "info": basics.info,
    "evaluate": basics.evaluate,
    "train": basics.train,
    "search": basics.search,
    "methods": basics.methods,
    "compare": studies.compare,
    "tune": studies.tune,
    "figures": studies.figures,
}
for name, command in _COMMANDS.items():
    app.command(name, cls=StrictCommand)(grouped(reporting()(command)))
