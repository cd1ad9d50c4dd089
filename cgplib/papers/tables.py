"""A table as CSV, Markdown, LaTeX and HTML. Whatever text it holds stays text in each."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import pandas as pd

_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: f"${char}$" for char in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$", "·": r"$\cdot$", "×": r"$\times$"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "≈": r"$\approx$", "÷": r"$\div$", "λ": r"$\lambda$"}
    | {"→": r"$\to$", "±": r"$\pm$", "μ": r"$\mu$"}
    | {char: f"$^{digit}$" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
)


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    caption: str

    def csv(self) -> str:
        """Full precision, and one header row, for programs and spreadsheets."""
        frame = self._flat().rename(columns=_plain).map(_plain)
        return frame.to_csv(index=False, lineterminator="\n")

    def markdown(self) -> str:
        def escaped(text: str) -> str:
            return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))

        header, *rows = ([escaped(cell) for cell in row] for row in self._rows())
        rule = ["--:" if numeric else ":--" for numeric in self._numeric()]
        lines = ["| " + " | ".join(row) + " |" for row in (header, rule, *rows)]
        return "\n".join([escaped(self.caption), "", *lines, ""])

    def latex(self) -> str:
        """A `table` environment that needs booktabs and graphicx. A wide one shrinks to fit."""
        header, *rows = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in self._rows()
        )
        alignment = "".join("r" if numeric else "l" for numeric in self._numeric())
        top = [r"\begin{table}", r"\centering", rf"\caption{{{self.caption.translate(_LATEX)}}}"]
        top.append(r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%")
        body = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
        return "\n".join([*top, *body, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])

    def html(self) -> str:
        sides = ["right" if numeric else "left" for numeric in self._numeric()]

        def line(row: list[str], tag: str) -> str:
            cells = (
                f'<{tag} style="text-align:{side}">{_unbroken(html.escape(cell))}</{tag}>'
                for cell, side in zip(row, sides, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        header, *rows = self._rows()
        body = "\n".join(line(row, "td") for row in rows)
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto"><table>\n'
            f"<thead>{line(header, 'th')}</thead>\n<tbody>\n{body}\n</tbody></table></div>"
        )

    def text(self) -> str:
        header, *rows = self._rows()
        return pd.DataFrame(rows, columns=header).to_string(index=False)

    def _flat(self) -> pd.DataFrame:
        """The frame with its labels as columns. A bare row count is no label."""
        frame = self.frame.astype(object)
        frame.columns = [
            " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
            for name in frame.columns
        ]
        if not self._labels():
            return frame
        names = [name or "" for name in frame.index.names]
        return frame.reset_index(names=names, allow_duplicates=True).astype(object)

    def _labels(self) -> int:
        index = self.frame.index
        return 0 if index.names == [None] and index.dtype.kind == "i" else index.nlevels

    def _rows(self) -> list[list[str]]:
        frame = self._flat()
        rows = [[shown(value) for value in row] for row in frame.to_numpy()]
        if self._labels() > 1:  # An outer label stands once, at the head of its group.
            outer = [row[0] for row in rows]
            for row, above in zip(rows[1:], outer, strict=False):
                row[0] = "" if row[0] == above else row[0]
        return [list(frame.columns), *rows]

    def _numeric(self) -> list[bool]:
        columns = self._flat().to_numpy().T
        return [any(isinstance(v, Real) and not _missing(v) for v in column) for column in columns]


def shown(value: Any) -> str:
    """A cell for reading: whole numbers in full, others to three figures."""
    if _missing(value):
        return ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    size = abs(float(value))
    if isinstance(value, Integral):
        return f"{value:,}"
    if 100 <= size < 1e15 or size.is_integer() and size < 100:
        return f"{value:,.0f}"
    return f"{value:#.3g}"


def _unbroken(markup: str) -> str:
    """Keep a browser from wrapping inside "ECGP-5" or "49 of 50"."""
    return re.sub(r"\w+-\d+|\d+ of \d+", r'<span style="white-space:nowrap">\g<0></span>', markup)


def _plain(value: Any) -> str:
    if _missing(value):
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    # A spreadsheet would run text that starts like a formula. A lone sign or number is harmless.
    formula = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.,]*%?$)", value)
    return f"'{value}" if formula else str(value)


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)
