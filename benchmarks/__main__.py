"""python -m benchmarks [SECTION[:PART] ...] prints the figures behind docs/performance.md."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

SECTIONS = (
    "released",
    "solver",
    "peers",
    "pairs",
    "interfaces",
    "features",
    "window",
    "scale",
    "search",
    "neural",
)

if __name__ == "__main__":
    if folder := os.environ.get("GRMD_BENCHMARK_DIR"):
        import_module(f"benchmarks.{sys.argv[1]}").run(Path(folder), *sys.argv[2:])
        sys.exit()
    with tempfile.TemporaryDirectory() as folder:
        # These two pin OpenBLAS to an older kernel on some machines.
        pins = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        environment = {name: value for name, value in os.environ.items() if name not in pins}
        environment |= dict.fromkeys(
            ("GRMD_BENCHMARK_DIR", "GRMD_CACHE_DIR", "GRMD_STATE_DIR"), folder
        )
        environment.setdefault("QT_QPA_PLATFORM", "offscreen")
        for section in sys.argv[1:] or SECTIONS:  # each in a process of its own
            section, *parts = section.split(":")
            print(
                f"\n### {section.capitalize()}\n\n| Work | Measured | Target | Met "
                "|\n|---|---|---|---|",
                flush=True,
            )
            subprocess.run(
                [sys.executable, "-m", "benchmarks", section, *parts], env=environment, check=True
            )
