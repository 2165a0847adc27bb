"""The style and fonts of a figure, which hold while it is drawn and whenever it is saved."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
from matplotlib.text import Text

from grmd_gui.common.files import bundled
from grmd_gui.reports.fitting import SMALL, one_line
from grmd_gui.reports.fonts import MAIN, Fonts, fonts_for

# In points, beside text of 8 points.
_LENGTHS = {
    "font.size": 8,
    "xtick.labelsize": 8 * SMALL,
    "ytick.labelsize": 8 * SMALL,
    "legend.fontsize": 8 * SMALL,
    "axes.titlepad": 3.5,
    "axes.labelpad": 2.5,
    "axes.linewidth": 0.6,
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.4,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.minor.width": 0.4,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.minor.size": 1.3,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
}
# Matplotlib's settings belong to the whole process, so two figures must take turns with them.
_SETTINGS_LOCK = threading.RLock()


@contextmanager
def styled(font_size: float, text: str, embedded: bool = False) -> Iterator[Fonts]:
    """Our settings in place of the host program's, with fonts that have `text`'s characters."""
    lengths = {name: points * font_size / 8 for name, points in _LENGTHS.items()}
    style: list[Any] = ["default", bundled("resources") / "figure.mplstyle", lengths]
    with (
        _SETTINGS_LOCK,
        matplotlib.style.context(style),
        fonts_for(one_line(text), embedded) as fonts,
        matplotlib.rc_context({"font.family": fonts.families}),
    ):
        yield fonts


class Canvas(matplotlib.figure.Figure):
    """A matplotlib figure that is saved in the style in which it was drawn."""

    font_size: float
    notices: list[str]  # on what it cannot show as it is

    def savefig(self, fname: Any, **options: Any) -> None:
        suffix = Path(fname).suffix[1:] if isinstance(fname, str | Path) else ""
        is_pdf = (options.get("format") or suffix).lower() == "pdf"
        # A text that the user has given another font keeps it.
        texts = [text for text in self.findobj(Text) if text.get_fontfamily()[0] == MAIN]
        characters = "".join(text.get_text() for text in texts)
        with styled(self.font_size, characters, embedded=is_pdf) as fonts:
            for text in texts:
                text.set_fontfamily(fonts.families)
            self.notices += [notice for notice in fonts.notices if notice not in self.notices]
            super().savefig(fname, **options)

    def png(self, dpi: float) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=dpi)
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        """For notebooks."""
        return self.png(150)
