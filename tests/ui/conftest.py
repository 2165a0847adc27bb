import pytest
from PySide6.QtWidgets import QFileDialog

from grmd_gui.data.dataset import ImportOptions
from grmd_gui.ui import open_window
from tests.making import PLAIN, feature_file, features
from tests.ui.driving import settle


@pytest.fixture
def opened(qtbot):
    """Opens windows, waits for their first results, and closes them after the test."""
    windows = []

    def open_(path=None, wait=True, **choices):
        windows.append(window := open_window(path, **choices))
        window.closed.connect(lambda: windows.remove(window))
        if wait:
            settle(qtbot, window)
        return window

    yield open_
    for window in windows[:]:
        window._shut_down()
        window.deleteLater()


@pytest.fixture
def noisy_path(tmp_path):
    return feature_file(tmp_path / "noisy.npz", *features(300, noise=2.5))


@pytest.fixture
def window(opened, noisy_path):
    return opened(noisy_path)


@pytest.fixture
def shapes(opened, pictures_path):
    return opened(pictures_path, options=ImportOptions(**PLAIN))


@pytest.fixture
def choose(monkeypatch):
    """Sets what the system's file dialogs will answer."""

    def answer(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer
