"""Tables and text as LaTeX."""

import unicodedata
from collections.abc import Sequence

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"$^\dagger$",
    "±": r"$\pm$",
    "*": r"$^*$",
}


def table(
    headings: Sequence[str], cells: Sequence[Sequence[tuple[str, bool]]], caption: str, command: str
) -> str:
    """A cell is its text, and whether it is bold."""
    rows = [
        " & ".join(rf"\textbf{{{_latex(text)}}}" if bold else _latex(text) for text, bold in row)
        + r" \\"
        for row in cells
    ]
    lines = [
        r"% Needs \usepackage{booktabs}. Made by:",
        f"% {' '.join(command.splitlines())}",
        r"\begin{table*}[t]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_latex(caption)}}}",
        r"\begin{tabular}{llllllr}",
        r"\toprule",
        " & ".join(headings) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])


def _latex(text: str) -> str:
    """Characters that plain pdfLaTeX cannot set lose their accents, or else become "?"."""

    def escaped(character: str) -> str:
        base = unicodedata.normalize("NFD", character)[0]
        if not (base.isascii() and base.isprintable()):
            return character if character in "ßæøœÆØŒłŁ" else "?"
        return character if ord(character) < 0x100 else base

    return "".join(_LATEX.get(character) or escaped(character) for character in text)
