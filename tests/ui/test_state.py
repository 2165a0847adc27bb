"""The window's state on its own: no Qt, no threads and no waits."""

import subprocess
import sys

import pytest

from grmd_gui import Settings
from grmd_gui.ui.state.jobs import Loop
from grmd_gui.ui.state.opening import Opening
from grmd_gui.ui.state.state import State
from tests.making import maps


def test_a_change_is_answered_at_once(noisy_path):
    state = State(Loop())
    state.opener.open(Opening(str(noisy_path)))
    state.editor.set_parameters({"beta1": 9})
    expected = maps(noisy_path, Settings.of(assignments=["beta1=9"]), "validation")[0]
    assert state.session.view.evaluation.map == pytest.approx(expected, abs=1e-4)
    state.editor.undo()
    assert state.session.view.request.ranker.settings == Settings.of()
    assert [run.ranker.settings.i2t.beta1 for run in state.history.runs] == [0.3, 9]


def test_it_loads_no_qt():
    script = "import sys, grmd_gui.ui.state.state; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"
