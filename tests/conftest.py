import json
import os
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from grmd_gui.cli.app import app
from tests import making

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests share one cache, and never touch the user's."""
    os.environ["GRMD_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GRMD_STATE_DIR", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
def public_data():
    """The folder of public benchmarks, which the project may not redistribute."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GRMD_PUBLIC_DATA", beside))
    if not folder.is_dir():
        pytest.skip("the public benchmarks are absent; set GRMD_PUBLIC_DATA to their folder")
    return folder


@pytest.fixture
def features_path(tmp_path):
    return making.feature_file(tmp_path / "features.npz", *making.features(150))


@pytest.fixture
def pictures_path(tmp_path):
    folder = tmp_path / "shapes"
    making.table(folder / "pairs.csv", making.picture_rows(folder))
    return folder


@pytest.fixture
def grmd():
    """Runs a command. With --json, returns its document; with `status`, what it printed."""

    def run(*words, status=0):
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words and not status else result.output

    return run
