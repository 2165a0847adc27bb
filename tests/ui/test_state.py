"""The window's state on its own: no Qt, no threads and no waits."""

import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from grmd_gui import Settings
from grmd_gui.common.progress import check
from grmd_gui.methods.core.steps import Mix
from grmd_gui.ui.state.jobs import Job, JobQueue, Loop
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.state import State
from tests.making import feature_file, features, maps


def test_a_change_is_answered_at_once(noisy_path):
    state = State(Loop())
    state.opener.open(Opening(str(noisy_path)))
    state.editor.set_parameters({"beta1": 9})
    expected = maps(noisy_path, Settings.of(assignments=["beta1=9"]), "validation")[0]
    assert state.session.view.evaluation.map == pytest.approx(expected, abs=1e-4)
    state.editor.undo()
    assert state.session.view.request.ranker.settings == Settings.of()
    assert [run.ranker.settings.i2t.beta1 for run in state.history.runs] == [0.3, 9]


def test_the_sliders_set_up_follows_the_first_results_and_a_change_of_k(tmp_path):
    path = feature_file(tmp_path / "a.npz", *features(700, 330, 20, noise=4))
    state = State(Loop())
    state.opener.open(Opening(str(path)))
    for values in ({"beta1": 0.5}, {"k": 4}, {"beta1": 0.2}):
        state.editor.set_parameters(values)
        view = state.session.view
        trainer = view.request.workspace.experiment(view.request.protocol).trainer
        assert isinstance(trainer.fit_roughly(view.evaluation.method, "i2t").image[-1], Mix)
        expected = maps(path, state.session.settings, "validation")[0]
        assert view.evaluation.map == pytest.approx(expected, abs=1e-4)


def test_a_job_gives_way_until_it_need_not():
    in_the_way, order = threading.Event(), []
    in_the_way.set()
    queue = JobQueue(lambda call: call())
    job = Job("Set-up", lambda: (check(), order.append("set-up")), id, id)
    queue.submit(replace(job, gives_way=in_the_way.is_set))
    time.sleep(0.1)
    order.append("drag")
    in_the_way.clear()
    while queue.jobs:
        time.sleep(0.01)
    assert order == ["drag", "set-up"]


def test_it_loads_no_qt():
    script = "import sys, grmd_gui.ui.state.state; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"
