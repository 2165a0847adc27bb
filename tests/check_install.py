"""Installs the project in a fresh environment outside the checkout; there it opens the sample in
the window and exports a figure.

    python tests/check_install.py                    a wheel built from the checkout
    python tests/check_install.py git+file:///path   any other requirement
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

USE = """
import pathlib, grmd_gui
from grmd_gui.ui import open_window
from PySide6.QtWidgets import QApplication
assert "site-packages" in grmd_gui.__file__
window = open_window("sample")
window.results_shown.connect(window.close)
window.state.messages.warned.connect(window.close)
QApplication.exec()
assert (pathlib.Path(grmd_gui.__file__).parent / "docs" / "window.md").is_file()
assert window.current_map > 0.5 and not window.windowIcon().pixmap(32).isNull()
"""

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment |= {"QT_QPA_PLATFORM": "offscreen", "GRMD_CACHE_DIR": name, "GRMD_STATE_DIR": name}

    def run(*words):
        subprocess.run(words, check=True, cwd=folder, env=environment, timeout=1800)

    if len(sys.argv) == 1:
        run(
            sys.executable,
            "-m",
            "build",
            "--wheel",
            "-o",
            folder,
            Path(__file__).resolve().parents[1],
        )
    requirement = sys.argv[1] if len(sys.argv) > 1 else next(folder.glob("*.whl"))
    venv.create(folder / "env", with_pip=True)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(scripts / "python", "-m", "pip", "install", "--quiet", "--no-compile", requirement)
    run(scripts / "python", "-c", USE)
    run(scripts / "grmd", "figures", "sample", "--only", "pr", "-o", "figures")
    assert (folder / "figures" / "pr.pdf").read_bytes().startswith(b"%PDF")
    print("The installed package opened the sample and exported a figure.")
