"""Methods from a user's file, and from another package."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import StandardScaler

from grmd_gui import InputError, load_model
from grmd_gui.methods.core.steps import apply
from grmd_gui.plugins import from_torch
from tests import making

CODE = """
import numpy as np
from grmd_gui.plugins import Method, Projection, number

class MyRidge(Projection):
    ridge: float = number(10.0, 0.01, 1000)

    def project(self, data, direction):
        X, Y, S = data.matrices
        return [np.linalg.solve(A.T @ A + self.ridge * np.eye(A.shape[1]), A.T @ S) for A in (X, Y)]

class Broken(MyRidge):
    def project(self, data, direction):
        return data.matrices[7]

class Uneven(MyRidge):
    def project(self, data, direction):
        U, V = super().project(data, direction)
        return U, V[:, :2]

class Empty(Method):
    def fit(self, problem, direction):
        pass
"""


@pytest.fixture
def code(tmp_path):
    (tmp_path / "my.py").write_text(CODE)
    return tmp_path / "my.py"


def ridge_map(strength):
    images, texts, labels = making.features(150)
    projected = []
    for features in (images, texts):
        features = StandardScaler().fit(features[:100]).transform(features)
        model = Ridge(strength, fit_intercept=False).fit(features[:100], labels[:100] * 1.0)
        projected.append(model.predict(features[100:]))
    relevant = labels[100:] @ labels[100:].T
    return np.mean(list(map(average_precision_score, relevant, cosine_similarity(*projected))))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_class_in_a_file_is_a_method_with_parameters(grmd, features_path, code, jobs):
    words = "--methods", f"cca,{code}:MyRidge", "--set", "my-ridge:ridge=1,300", "--jobs", jobs
    found = grmd("compare", features_path, *words, "--json")["methods"]
    assert list(found) == ["cca", "my-ridge ridge=1", "my-ridge ridge=300"]
    for strength in (1, 300):
        mean = found[f"my-ridge ridge={strength}"]["i2t"]["mean"]
        assert mean == pytest.approx(ridge_map(strength), abs=1e-4)
    assert "my-ridge" not in grmd("methods")


def test_its_errors_come_with_their_traceback(grmd, features_path, code, tmp_path):
    message = grmd("evaluate", features_path, "--method", f"{code}:Broken", status=2)
    assert "data.matrices[7]" in message and "line 14, in project" in message

    table = tmp_path / "table.tex"
    words = "--methods", f"cca,{code}:Broken", "--jobs", 2, "-o", table
    assert "line 14, in project" in grmd("compare", features_path, *words)
    assert "its code failed" in table.read_text() and str(tmp_path) not in table.read_text()


@pytest.mark.parametrize(
    "ending, cause",
    [(":Uneven", "one space"), (":Empty", "return a Space"), (":No", "MyRidge"), ("", "MyRidge")],
)
def test_mistakes_are_named(grmd, features_path, code, ending, cause):
    assert cause in grmd("evaluate", features_path, "--method", f"{code}{ending}", status=2)


def test_a_file_that_cannot_run_says_where(grmd, features_path, code):
    code.write_text("x = 1\ndef (\n")
    assert "line 2" in grmd("evaluate", features_path, "--method", code, status=2)


def test_its_model_loads_without_its_code(grmd, features_path, code, tmp_path):
    grmd("train", features_path, "--method", f"{code}:MyRidge", "-o", tmp_path / "m.grmd")
    code.unlink()
    assert load_model(tmp_path / "m.grmd").settings.values()["i2t"]["ridge"] == 10
    found = grmd("evaluate", features_path, "--model", tmp_path / "m.grmd", "--json")
    assert found["i2t"]["map"] == pytest.approx(ridge_map(10), abs=1e-4)


def test_an_entry_point_adds_a_method_and_a_broken_one_does_no_harm(features_path, code, tmp_path):
    about = tmp_path / "mine-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[grmd_gui.methods]\nmine = my:MyRidge\nlost = no:No\n")

    def run(*words):
        command = [sys.executable, "-m", "grmd_gui", *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "MyRidge" in run("methods").stdout
    assert f"{ridge_map(10):.3f}" in run("evaluate", features_path, "--method", "mine").stdout
    assert "No module named 'no'" in run("evaluate", features_path, "--method", "lost").stderr


def test_steps_compute_what_the_network_does():
    import torch
    from torch import nn

    torch.manual_seed(0)
    layers = nn.Linear(6, 9), nn.BatchNorm1d(9), nn.ReLU(), nn.Dropout(), nn.Linear(9, 4, False)
    network, rows = nn.Sequential(*layers, nn.Tanh()), torch.randn(20, 6)
    nn.init.normal_(layers[1].weight), nn.init.normal_(layers[1].bias)
    network(rows)  # moves the running means
    wanted = network.eval()(rows).detach().numpy()
    assert apply(from_torch(network), rows.numpy()) == pytest.approx(wanted, abs=1e-5)
    with pytest.raises(InputError, match="GELU"):
        from_torch(nn.GELU())
