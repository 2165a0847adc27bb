"""Light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


def apply_theme(name: str) -> None:
    """Where the platform cannot switch its own colours, a palette stands in for them."""
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints, scheme = QApplication.styleHints(), schemes.get(name, Qt.ColorScheme.Unknown)
    hints.setColorScheme(scheme)
    QApplication.setPalette(QPalette())
    is_dark = QApplication.palette().window().color().lightness() < 128
    if name in schemes and is_dark != (name == "dark"):
        palette = QPalette(QColor("#efefef" if is_dark else "#35373b"))
        colours = {
            QPalette.ColorRole.Base: ("#ffffff", "#232427"),
            QPalette.ColorRole.AlternateBase: ("#f5f5f5", "#2c2e31"),
            QPalette.ColorRole.Mid: ("#b8b8b8", "#5a5d63"),
            QPalette.ColorRole.PlaceholderText: ("#666666", "#a8abb0"),
            QPalette.ColorRole.Highlight: ("#308cc6", "#308cc6"),
        }
        for role, pair in colours.items():
            palette.setColor(role, QColor(pair[name == "dark"]))
        for role in (
            QPalette.ColorRole.Text,
            QPalette.ColorRole.ButtonText,
            QPalette.ColorRole.WindowText,
        ):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#85888d"))
        QApplication.setPalette(palette)
    for widget in QApplication.allWidgets():  # a style sheet keeps the palette that it first saw
        if sheet := widget.styleSheet():
            widget.setStyleSheet(sheet)
