"""The `grmd` command: argument parsing and printing only."""

import atexit
import sys

from grmd_gui.cli.signals import ending_in_order
from grmd_gui.cli.streams import flush_quietly, spell_all_output


def main() -> None:
    spell_all_output()
    atexit.register(flush_quietly)
    with ending_in_order():
        if len(sys.argv) == 1:  # the commonest start need not wait for the parser's imports
            from grmd_gui.cli.window import start

            start()
        else:
            from grmd_gui.cli.app import app

            app(prog_name="grmd")
