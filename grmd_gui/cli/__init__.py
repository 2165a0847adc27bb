"""The `grmd` command: argument parsing and printing only."""

import sys


def main() -> None:
    if len(sys.argv) == 1:  # the commonest start need not wait for the parser's imports
        from grmd_gui.cli.window import start

        start()
    else:
        from grmd_gui.cli.app import app

        app(prog_name="grmd")
