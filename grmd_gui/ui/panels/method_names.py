"""How the window names methods, with the reason where one cannot run."""

from collections.abc import Mapping

from grmd_gui.methods.registry import METHODS


def method_options(unavailable: Mapping[str, str] | None = None) -> dict[str, str]:
    options = {}
    for name, method in METHODS.items():
        lacking = (unavailable or {}).get(name)
        options[name] = f"{method.label()}  ({f'needs {lacking}' if lacking else method.fidelity})"
    return options
