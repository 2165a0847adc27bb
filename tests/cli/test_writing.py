"""What the commands may replace, and what their files give away."""

import os
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from grmd_gui import InputError, load_dataset, load_model, save_model, train
from tests.making import feature_file, features, picture_rows

ENCODERS = ["--image-encoder", "classic", "--text-encoder", "tfidf"]
QUICK = ["--methods", "cca", "--jobs", 1]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def class_folders(tmp_path):
    for path, text, _, _ in picture_rows(tmp_path / "d"):
        (tmp_path / "d" / path).with_suffix(".txt").write_text(text, "utf-8")
    return tmp_path / "d"


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize("name", ["pairs.csv", "link.csv", "twin.csv", "red/../pairs.csv"])
def test_a_table_never_replaces_the_dataset(grmd, pictures_path, name, force):
    (pictures_path / "link.csv").symlink_to("pairs.csv")
    os.link(pictures_path / "pairs.csv", pictures_path / "twin.csv")
    before = contents(pictures_path)
    words = ["compare", pictures_path, *QUICK, *ENCODERS, "-o", pictures_path / name, *force]
    assert "is one of the inputs" in grmd(*words, status=2)
    assert contents(pictures_path) == before


@pytest.mark.parametrize("name", ["red/0.txt", "red/0.png"])
@pytest.mark.parametrize("command", ["train", "tune"])
def test_a_model_never_replaces_a_caption_or_picture(grmd, class_folders, command, name):
    words = [command, class_folders, *ENCODERS, "-o", class_folders / name, "--force"]
    assert "is one of the inputs" in grmd(*words, status=2)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["compare", *QUICK, "-o", "."], "pr.pdf"),
        (["compare", *QUICK, "-o", "."], "comparison.tex"),
        (["compare", *QUICK, "-o", "mine.md"], "mine.md"),
        (["tune", "--budget", 2, "--jobs", 1, "-o", "captions.json"], "captions.json"),
        (["train", "-o", "notes.grmd"], "notes.grmd"),
        (["figures", "--only", "pr,map", "--format", "png", "-o", "."], "map.png"),
        (["evaluate", "--export", "."], "t2i-test.run"),
    ],
)
def test_a_users_file_needs_force_and_our_own_does_not(
    grmd, features_path, tmp_path, monkeypatch, words, name
):
    (paper := tmp_path / "paper").mkdir()
    monkeypatch.chdir(paper)
    (paper / name).write_text("my own work")
    words = [words[0], features_path, *words[1:]]
    assert name in grmd(*words, status=2)
    assert contents(paper) == {paper / name: b"my own work"}
    grmd(*words, "--force")
    assert (paper / name).read_bytes() != b"my own work"
    monkeypatch.chdir(paper.rename(tmp_path / "moved"))
    grmd(*words)


def test_an_export_that_was_edited_is_the_users(grmd, features_path, tmp_path):
    words = ["compare", features_path, *QUICK, "-o", table := tmp_path / "table.tex"]
    grmd(*words)
    table.write_text(table.read_text().replace("CCA", "Our"))
    assert "--force" in grmd(*words, status=2)
    assert "Our" in table.read_text()


@pytest.mark.parametrize("place", ["figures", ".", "red"])
def test_exporting_into_the_dataset_leaves_it_as_it_was(grmd, class_folders, place):
    before, folder = grmd("info", class_folders, "--json"), class_folders / place
    grmd("figures", class_folders, *ENCODERS, "--only", "pr", "--format", "png", "-o", folder)
    grmd("evaluate", class_folders, *ENCODERS, "--export", folder)
    grmd("compare", class_folders, *ENCODERS, *QUICK, "-o", folder / "pairs.csv")
    grmd("train", class_folders, *ENCODERS, "-o", folder / "model.npz")
    assert grmd("info", class_folders, "--json") == before


def test_a_private_file_stays_private(features_path, tmp_path):
    model, path = train(load_dataset(features_path)), tmp_path / "a.grmd"
    save_model(model, path)
    path.chmod(0o600)
    save_model(model, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_python_replaces_another_file_only_by_force(features_path, tmp_path):
    model, path = train(load_dataset(features_path)), tmp_path / "notes.grmd"
    path.write_text("my own work")
    with pytest.raises(InputError, match="left alone"):
        save_model(model, path)
    save_model(model, path, force=True)
    assert load_model(path).settings == model.settings


def test_what_a_killed_program_left_goes_with_the_next_write(grmd, features_path, tmp_path):
    script = (
        "import os, pathlib, sys; from grmd_gui.common.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as t: t.write_text('half'); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "out" / "a.grmd"])
    assert len(list((tmp_path / "out").iterdir())) == 1
    grmd("train", features_path, "-o", tmp_path / "out" / "b.grmd")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["b.grmd"]


@pytest.mark.parametrize("name", ["results_0.3/", "results_0.3", "run.old/"])
def test_a_folders_name_may_hold_a_dot(grmd, features_path, tmp_path, name):
    grmd("compare", features_path, *QUICK, "-o", f"{tmp_path}/{name}")
    assert (tmp_path / name / "comparison.tex").is_file()


@pytest.mark.parametrize(
    ("data", "paper", "shown"),
    [
        ("home/kim/work/data", "home/kim/work/paper", "data/a.npz"),
        ("home/kim/data", "shared/paper", "~/data/a.npz"),
        ("media/kim/disk", "home/kim/paper", "a.npz"),
    ],
)
def test_exports_hold_no_whole_path_and_no_users_name(
    grmd, tmp_path, monkeypatch, data, paper, shown
):
    monkeypatch.setenv("HOME", str(tmp_path / "home/kim"))
    data, paper = tmp_path / data, tmp_path / paper
    data.mkdir(parents=True)
    path = feature_file(data / "a.npz", *features(150))
    grmd("train", path, "-o", data / "a.grmd")
    grmd("compare", path, *QUICK, "-o", paper)
    grmd("figures", path, "--model", data / "a.grmd", "--only", "map", "-o", paper)
    for file, content in contents(paper).items():
        assert b"/kim" not in content and tmp_path.name.encode() not in content, file
    command = shlex.split((paper / "map.txt").read_text().splitlines()[-1])
    assert command[2] == shown
    monkeypatch.chdir(data if shown == "a.npz" else paper.parent)
    grmd(*command[1:])
    assert Path("figures/map.csv").read_text() == (paper / "map.csv").read_text()
