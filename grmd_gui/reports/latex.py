"""Tables as LaTeX."""

from collections.abc import Sequence

from grmd_gui.reports import latex_text
from grmd_gui.reports.latex_text import escape
from grmd_gui.reports.scripts import examples, script_of

_ROOMY = 8  # columns
_CYRILLIC = r"\usepackage[T2A,T1]{fontenc}"
# What each command of `latex_text` needs at the head of a file that uses it. Both expand fully,
# so a list of tables needs neither.
_PREFACES = {
    r"\grmdtext": [
        r"% \grmdtext{text}{stand-in}: XeLaTeX and LuaLaTeX set the text, given a font that has it",
        r"% (see fontspec). pdfLaTeX sets the stand-in: a likeness, or a placeholder in brackets.",
        r"\providecommand{\grmdtext}[2]{\ifdefined\Umathchar#1\else#2\fi}",
    ],
    r"\grmdcyrillic": [
        rf"% pdfLaTeX sets Cyrillic after {_CYRILLIC}, and a placeholder without it.",
        r"% XeLaTeX and LuaLaTeX need a font that has Cyrillic (see fontspec).",
        r"\providecommand{\grmdcyrillic}[1]{\ifdefined\Umathchar#1\else\ifcsname T@T2A\endcsname",
        r"  {\protect\fontencoding{T2A}\protect\selectfont#1}\else{[Cyrillic]}\fi\fi}",
    ],
}


def table(
    headings: Sequence[str], cells: Sequence[Sequence[tuple[str, bool]]], caption: str, command: str
) -> str:
    """A cell is its text, and whether it is bold. Many columns are set smaller, to fit a page."""
    is_wide = len(headings) > _ROOMY
    rows = [" & ".join(_cell(text, bold, is_wide) for text, bold in row) + r" \\" for row in cells]
    size, gap = (r"\scriptsize", 2.5) if is_wide else (r"\footnotesize", 4)
    names = [_stacked(heading) if is_wide else escape(heading) for heading in headings]
    body = [
        r"\begin{table*}[t]",
        rf"\centering{size}\setlength{{\tabcolsep}}{{{gap}pt}}",
        rf"\caption{{{escape(caption)}}}",
        rf"\begin{{tabular}}{{{'l' * (len(headings) - 1)}r}}",
        r"\toprule",
        " & ".join(names) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    text = "\n".join(body)
    engine = ", and XeLaTeX or LuaLaTeX for text that pdfLaTeX lacks" if notices(text) else ""
    head = [rf"% Needs \usepackage{{booktabs}}{engine}. Made by:"]
    head.append(f"% {' '.join(command.splitlines())}")
    for name, preface in _PREFACES.items():
        if name in text:
            head += preface
    return "\n".join([*head, text, ""])


def _cell(text: str, bold: bool, is_wide: bool) -> str:
    mean, sign, rest = text.partition(" ± ")
    found = escape(mean) + rf"{{\tiny{escape('±' + rest)}}}" if sign and is_wide else escape(text)
    return rf"\textbf{{{found}}}" if bold else found


def _stacked(heading: str) -> str:
    lines = r"\\".join(map(escape, heading.split()))
    return rf"\shortstack[l]{{{lines}}}"


def notices(text: str) -> list[str]:
    """What plain pdfLaTeX would show as a placeholder, in a table's LaTeX or in plain text."""
    lines = [line for line in text.splitlines() if not line.startswith("% ")]
    lacking = latex_text.lacking(" ".join(lines))
    cyrillic = [character for character in lacking if latex_text.is_cyrillic(character)]
    others = [character for character in lacking if character not in cyrillic]
    found = []
    if cyrillic:
        found.append(
            f"The LaTeX table holds Cyrillic, for which pdfLaTeX shows a placeholder unless the "
            f"preamble has {_CYRILLIC}."
        )
    if others:
        scripts = ", ".join(dict.fromkeys(map(script_of, others)))
        found.append(
            f"The LaTeX table holds {examples(others)} ({scripts}), for which pdfLaTeX shows a "
            "placeholder. To show the text, use XeLaTeX or LuaLaTeX with a font that has it."
        )
    return found
