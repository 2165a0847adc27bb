"""Tables as LaTeX."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby

from grmd_gui.reports import latex_text
from grmd_gui.reports.latex_text import escape
from grmd_gui.reports.scripts import examples, script_of
from grmd_gui.reports.tables import ABSENT, Cell, Heading, Table


@dataclass(frozen=True)
class _Size:
    command: str
    spread: str  # the size of a standard deviation
    letter: float  # points that a letter or digit takes, on average
    gap: float  # points on each side of a column


_SIZES = (
    _Size(r"\small", r"\scriptsize", 4.5, 5),
    _Size(r"\footnotesize", r"\scriptsize", 4.2, 4),
    _Size(r"\scriptsize", r"\tiny", 3.9, 3),
)
_COLUMN, _PAGE = 225, 465  # points, in the narrowest of the usual two-column styles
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


def table(found: Table, command: str, floats: bool = True) -> str:
    """In one column of a two-column page if it fits there, or else across the page."""
    size, parts = _fitted(found)
    is_narrow = len(parts) == 1 and _width(found, parts[0], size) <= _COLUMN
    kind = "table" if is_narrow else "table*"
    body = [rf"\centering{size.command}\setlength{{\tabcolsep}}{{{size.gap}pt}}"]
    body.append("\n\\par\\medskip\n".join(_tabular(found, part, size) for part in parts))
    lines = ["{", *body, r"\par}"]
    if floats:
        lines = [rf"\begin{{{kind}}}[tp]", *caption(found.caption, found.label)]
        lines += [r"\smallskip", *body, rf"\end{{{kind}}}"]
    remarks = [found.source, "" if floats else found.caption]
    return document("\n".join(lines), "booktabs", command, *filter(None, remarks))


def caption(text: str, label: str) -> list[str]:
    return [rf"\caption{{{escape(text)}}}", *([rf"\label{{{label}}}"] if label else [])]


def document(body: str, package: str, command: str, *remarks: str) -> str:
    """A file to `\\input`, headed by what it needs and where it came from."""
    engine = ", and XeLaTeX or LuaLaTeX for text that pdfLaTeX lacks" if notices(body) else ""
    comments = [rf"Needs \usepackage{{{package}}}{engine}. Made by:", command, *remarks]
    head = [f"% {' '.join(comment.split())}" for comment in comments]
    for name, preface in _PREFACES.items():
        if name in body:
            head += preface
    return "\n".join([*head, body, ""])


def _fitted(found: Table) -> tuple[_Size, list[list[int]]]:
    """The type size, and the columns of each tabular. Groups that do not fit the page side by
    side, even in small type, stand one under another in the largest type that allows."""
    choices = [(size, _parts(found, size)) for size in _SIZES]
    return min(choices, key=lambda choice: len(choice[1]))


def _parts(found: Table, size: _Size) -> list[list[int]]:
    texts, numbers = list(range(found.texts)), range(found.texts, len(found.paths))
    for depth in range(max(map(len, found.paths)) + 1):
        tops = [path[:depth] for path in found.paths]
        groups = [list(run) for _, run in groupby(numbers, tops.__getitem__)]
        if all(_width(found, texts + group, size) <= _PAGE for group in groups):
            break
    parts = [texts]
    for group in groups:
        if parts[-1] != texts and _width(found, parts[-1] + group, size) > _PAGE:
            parts.append(texts)
        parts[-1] = parts[-1] + group
    return parts


def _width(found: Table, columns: list[int], size: _Size) -> float:
    """An estimate in points."""

    def letters(cell: Cell) -> float:
        count = len(cell.value) * (1.1 if cell.best else 1) + 5 * bool(cell.citation)
        return count + (0.8 * (len(cell.spread) + 1.5) if cell.spread else 0)

    widths = [
        max(len(found.paths[column][-1]), *(letters(row[column]) for row in found.rows))
        for column in columns
    ]
    return sum(widths) * size.letter + 2 * size.gap * len(columns)


def _tabular(found: Table, columns: list[int], size: _Size) -> str:
    alignment = "l" * found.texts + "c" * (len(columns) - found.texts)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    lines += [*_headings([found.paths[column] for column in columns]), r"\midrule"]
    spreads = [max((row[column].spread for row in found.rows), key=len) for column in columns]
    for position, row in enumerate(found.rows):
        cells = [row[column] for column in columns]
        if position and position == found.ours:
            lines.append(r"\midrule")
        if set(cells[found.texts :]) != {ABSENT}:
            lines.append(" & ".join(map(partial(_cell, size), cells, spreads)) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _headings(paths: list[Heading]) -> list[str]:
    """A row for each tier. A short path's own name drops to the last."""
    depth, lines = max(map(len, paths)), []
    paths = [(*path[:-1], *[""] * (depth - len(path)), path[-1]) for path in paths]
    for tier in range(1, depth):
        cells, rules, start = [], [], 1
        for above, run in groupby(path[:tier] for path in paths):
            span = len(list(run))
            cells.append(rf"\multicolumn{{{span}}}{{c}}{{{escape(above[-1])}}}")
            if above[-1]:
                rules.append(rf"\cmidrule(lr){{{start}-{start + span - 1}}}")
            start += span
        lines += [" & ".join(cells) + r" \\", "".join(rules)]
    return [*lines, " & ".join(escape(path[-1]) for path in paths) + r" \\"]


def _cell(size: _Size, cell: Cell, longest_spread: str) -> str:
    text = escape(cell.value.replace(" †", "†").replace(" ‡", "‡"))
    if cell.best:
        text = rf"\textbf{{{text}}}"
    if cell.spread:
        text += rf"{{{size.spread}$\pm${cell.spread}}}"
    elif longest_spread and cell.value[:1].isdecimal():  # keeps the decimal points in line
        text += rf"\phantom{{{size.spread}$\pm${longest_spread}}}"
    if cell.is_worse:
        text += r"\rlap{$^*$}"  # takes no room, so the figures stay in line
    return text + (rf"~\cite{{{cell.citation}}}" if cell.citation else "")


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
