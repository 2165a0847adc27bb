"""The command on terminals and pipes that are not the usual ones."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import grmd_gui

EVERY_HELP = """
import sys
from contextlib import suppress
from grmd_gui.cli import main
from grmd_gui.cli.app import app

helps = [[command.name, "--help"] for command in app.registered_commands]
for words in [["--help"], *helps, ["évaluer–β"], ["info", "Dvořák–β₁ क.npz"]]:
    sys.argv[1:] = words
    with suppress(SystemExit):
        main()
"""


def python(*words, encoding="utf-8", stdout=subprocess.PIPE):
    variables = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONUNBUFFERED": ""}
    root = Path(grmd_gui.__file__).parents[1]
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, cwd=root, env=variables, stdout=stdout, stderr=subprocess.PIPE)


@pytest.mark.parametrize(
    ("encoding", "beta"), [("cp932", "β"), ("cp437", "beta"), ("ascii", "beta")]
)
def test_help_and_errors_are_readable_in_any_encoding(encoding, beta):
    run = python("-c", EVERY_HELP, encoding=encoding)
    helps, errors = run.stdout.decode(encoding), run.stderr.decode(encoding)
    assert run.returncode == 0, errors
    assert "image-text retrieval" in helps and "Usage: grmd figures" in helps
    assert "\\u" not in helps
    assert f"valuer-{beta}" in errors and f"k-{beta}1 \\u0915.npz" in errors and "Dvor" in errors


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("words", ["methods", "methods --json", "--version", "--help"])
def test_a_closed_pipe_is_quiet(closed_pipe, words):
    assert python("-m", "grmd_gui", *words.split(), stdout=closed_pipe).stderr == b""


def test_a_closed_pipe_loses_no_file(closed_pipe, features_path, tmp_path):
    words = ["compare", features_path, "--methods", "cca", "-o", tmp_path / "table.md"]
    run = python("-m", "grmd_gui", *words, stdout=closed_pipe)
    assert run.returncode == 0 and "CCA" in (tmp_path / "table.md").read_text("utf-8")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk():
    with Path("/dev/full").open("w") as full:
        run = python("-m", "grmd_gui", "methods", stdout=full)
    assert run.returncode == 2
    assert run.stderr == b"Error: Cannot write the output: No space left on device\n"
