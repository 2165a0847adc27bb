"""The command line that makes a result again."""

import os
import shlex
import subprocess
from collections.abc import Sequence

from grmd_gui.data.dataset import Dataset
from grmd_gui.methods.settings import Settings
from grmd_gui.studies.comparison import Protocol


def command(
    verb: str, dataset: Dataset, methods: Sequence[Settings], protocol: Protocol, *more: str
) -> str:
    options = dataset.options
    words = ["grmd", verb, dataset.source]
    if methods:
        option = "--method" if len(methods) == 1 else "--methods"
        words += [option, ",".join(settings.method.name for settings in methods)]
    for settings in methods:
        scope = f"{settings.method.name}:" if len(methods) > 1 else ""
        words += [word for text in settings.assignments() for word in ("--set", scope + text)]
    words += [
        word for role, name in options.mapping.items() for word in ("--map", f"{role}={name}")
    ]
    chosen = {
        "--image-encoder": options.image_encoder,
        "--text-encoder": options.text_encoder,
        "--split": protocol.split != "test" and protocol.split,
        "--gallery": protocol.gallery,
        "--splits": protocol.splits,
        "--top": protocol.top,
        "--seed": protocol.seed,
    }
    words += [word for option, value in chosen.items() if value for word in (option, str(value))]
    words += ["--tune", "--budget", str(protocol.budget)] if protocol.budget else []
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*words, *more])
