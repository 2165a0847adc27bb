"""`grmd methods`."""

from grmd_gui.cli.options import (
    Json,
)
from grmd_gui.cli.terminal import print_json, print_table


def methods(json: Json = False) -> None:
    """List the methods, what each needs, and their parameters."""
    from grmd_gui.methods.registry import catalogue

    listed = catalogue()
    if json:
        return print_json({"methods": listed})
    rows = [
        (
            method["name"],
            method["label"],
            method["fidelity"],
            "yes" if method["transductive"] else "no",
            ", ".join(method["needs"]),
            ", ".join(method["parameters"]),
        )
        for method in listed
    ]
    print_table(("Name", "Method", "Fidelity", "Transductive", "Needs", "Parameters"), rows)
