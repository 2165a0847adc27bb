"""A study's figures as LaTeX floats, and a two-column page that holds all its floats."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from grmd_gui.paper.rows import At, setting_heading
from grmd_gui.reports import latex
from grmd_gui.reports.commands import Command
from grmd_gui.reports.plots import WIDTHS, Size

_WIDE = ("per-class", "query")
# LaTeX would hold wide floats back to a later page, so here each stands where it is input.
_PREAMBLE = r"""\documentclass{article}
\usepackage[letterpaper,textwidth=7.16in,textheight=10in,columnsep=0.16in]{geometry}
\usepackage{amssymb,booktabs,graphicx,multicol}
\pagestyle{empty}\raggedbottom\setlength{\multicolsep}{4pt}
\makeatletter
\setlength{\abovecaptionskip}{3pt}
\newcommand{\inplace}[2]{\renewenvironment{#1}[1][]
  {\par\noindent\minipage[t]{\linewidth}\def\@captype{#2}\let\normalsize\small}
  {\endminipage\par\bigskip}}
\makeatother
\inplace{table}{table}\inplace{table*}{table}\inplace{figure}{figure}\inplace{figure*}{figure}"""


def usual_width(kind: str, direction: str | None) -> str:
    return "column" if kind == "ablation" or (direction and kind not in _WIDE) else "page"


def usual_caption(about: str, dataset: str, at: At) -> str:
    """What is drawn, with the data named in its first sentence."""
    first, _, rest = f"{about} ".partition(". ")
    settings = "".join(f" at {setting_heading(*pair)}" for pair in at.items())
    return f"{first}, on {dataset}{settings}. {rest}".strip()


def figure(picture: Path, size: Size, caption: str, label: str, source: str, again: Command) -> str:
    """One that was drawn for a column or a page takes that width in the user's own style."""
    assert size.width
    kind = "figure" if size.width <= WIDTHS["column"] else "figure*"
    option = r"[width=\linewidth]" if size.width in WIDTHS.values() else ""
    lines = [rf"\begin{{{kind}}}[tp]", rf"\centering\includegraphics{option}{{{picture.name}}}"]
    lines += [*latex.caption(caption, label), rf"\end{{{kind}}}"]
    advice = rf"From another folder, add \graphicspath{{{{{picture.parent.name}/}}}}."
    return latex.document("\n".join(lines), "graphicx", again.text(picture.parent), source, advice)


def page(files: Sequence[Path], bibliography: str, again: str) -> str:
    """To see these floats as a reviewer will."""
    lines = [f"% Made by: {' '.join(again.split())}", _PREAMBLE, r"\begin{document}"]
    for is_narrow, run in groupby(files, _is_narrow):
        inputs = [rf"\input{{{file.name}}}" for file in run]
        lines += [r"\begin{multicols}{2}", *inputs, r"\end{multicols}"] if is_narrow else inputs
    if bibliography:
        name = Path(bibliography).as_posix().removesuffix(".bib")
        lines += [r"\bibliographystyle{unsrt}", rf"\bibliography{{{name}}}"]
    return "\n".join([*lines, r"\end{document}", ""])


def _is_narrow(file: Path) -> bool:
    return file.read_text("utf-8").rstrip().endswith((r"\end{table}", r"\end{figure}"))
