"""Every method, by name. Registering one gives it sliders, commands and the contract test."""

import logging
from functools import cache
from typing import Any

from grmd_gui.common.errors import InputError
from grmd_gui.methods import own
from grmd_gui.methods.adapted.method import Adapted
from grmd_gui.methods.baselines import (
    bprhml,
    cca,
    cmolrs,
    cmstl,
    crcmr,
    crlda,
    dml,
    gma,
    gsssl,
    jfssl,
    jgrhml,
    jlslr,
    jrl,
    kcca,
    match_graph,
    mgcmh,
    pls,
    s2upg,
    s3fh,
    semantic,
    sep,
    tv_cca,
    zero_shot,
)
from grmd_gui.methods.calibrated.method import Calibrated
from grmd_gui.methods.core.method import Method
from grmd_gui.methods.grmd.method import GrmdMethod, Mdcr

_ALL: tuple[type[Method], ...] = (
    GrmdMethod,
    Calibrated,
    Adapted,
    zero_shot.ZeroShot,
    cca.Cca,
    kcca.Kcca,
    pls.Pls,
    semantic.Sm,
    semantic.Scm,
    tv_cca.TvCca,
    gma.Gmlda,
    gma.Gmmfa,
    Mdcr,
    jfssl.Jfssl,
    jlslr.Jlslr,
    gsssl.Gsssl,
    crcmr.Crcmr,
    crlda.Crlda,
    cmolrs.Cmolrs,
    jgrhml.Jgrhml,
    jgrhml.ConstrainedJgrhml,
    jrl.Jrl,
    s2upg.S2upg,
    mgcmh.Mgcmh,
    s3fh.S3fh,
    bprhml.Bprhml,
    sep.Sep,
    dml.Dml,
    cmstl.Cmstl,
    match_graph.MatchGraph,
)
METHODS = {method.name: method for method in _ALL}
ATTRIBUTE_QUERY = "attribute-query"


@cache
def installed() -> dict[str, type[Method]]:
    """These, and other packages'. One that is broken fails only when it is asked for by name."""
    methods = dict(METHODS)
    for name, point in _entry_points().items():
        try:
            methods[name] = own.from_entry_point(point)
        except InputError as error:
            logging.getLogger(__name__).warning("%s", str(error).splitlines()[0])
    return methods


def _entry_points() -> dict[str, Any]:
    from importlib.metadata import entry_points

    points = {point.name.lower(): point for point in entry_points(group=own.ENTRY_POINTS)}
    return {name: points[name] for name in sorted(points) if name not in METHODS}


def method_named(name: str | type[Method]) -> type[Method]:
    """From a name, `my.py:Class`, or the class itself."""
    if not isinstance(name, str):
        return own.adopted(name)
    if name.lower() in METHODS:
        return METHODS[name.lower()]
    if name.lower() == ATTRIBUTE_QUERY:
        raise InputError(f"{name} is a search mode: use grmd search DATASET --attributes a,b")
    if own.names_a_file(name):
        method = own.from_file(name)
        if method.name in METHODS:
            raise InputError(
                f"{name} is called {method.name}, as a built-in method is. Give the class "
                f'another name, as in name = "my-{method.name}".'
            )
        return method
    if point := _entry_points().get(name.lower()):
        return own.from_entry_point(point)
    raise InputError(
        f"There is no method {name!r}. Choose from {', '.join(installed())}; or give your own as "
        "my.py:Class."
    )


def catalogue() -> list[dict[str, Any]]:
    """Every method described in plain values, and last the attribute search mode."""
    entries = [
        {
            "name": method.name,
            "label": method.label(),
            "fidelity": method.fidelity,
            "transductive": method.transductive,
            "needs": method.needs,
            "source": method.source,
            "summary": method.summary(),
            "max_pairs": method.max_pairs,
            "parameters": {
                name: {"default": found.default, "range": found.range_text, "help": found.help}
                for name, found in method.parameters().items()
            },
        }
        for method in installed().values()
    ]
    mode = {
        "name": ATTRIBUTE_QUERY,
        "label": "Attribute-query-style",
        "fidelity": "reconstructed",
        "transductive": False,
        "needs": ("training pairs",),
        "source": "Cao et al., 2014",
        "summary": "A search mode, not a row of tables: name classes or frequent caption words, "
        "and get pictures.",
        "max_pairs": semantic.Sm.max_pairs,
        "parameters": {},
    }
    return [*entries, mode]
