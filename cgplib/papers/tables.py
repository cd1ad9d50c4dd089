"""A table as CSV, Markdown, LaTeX and HTML. pandas lays each out; text stays text in all."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import pandas as pd

from cgplib.experiments.statistics import Limit
from cgplib.papers import latex

LONGEST_LINE = 60  # Characters. LaTeX wraps a column only if it is told to.
_FLOAT = r"""\begin{table}
\centering
\caption{%s}
\resizebox*{!}{\ifdim\totalheight>.8\textheight.8\textheight\else\totalheight\fi}{%%
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}}
\end{table}
"""


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    caption: str

    def csv(self) -> str:
        """Ten figures, and one header row, for programs and spreadsheets."""
        frame = self._flat().rename(columns=_plain).map(_plain)
        return frame.to_csv(index=False, lineterminator="\n")

    def markdown(self) -> str:
        def escaped(text: str) -> str:
            return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))

        cells = self._cells(escaped)
        sides = self._sides() if len(cells) else None
        body = cells.to_markdown(index=False, colalign=sides, disable_numparse=True)
        return f"{escaped(self.caption)}\n\n{body}\n"

    def latex(self) -> str:
        """A `table` environment that needs booktabs and graphicx. A large one shrinks to fit."""
        longest = [max(map(len, column), default=0) for _, column in self._cells(str).items()]
        columns = "".join(
            r"p{.6\linewidth}" if length > LONGEST_LINE else side[0]
            for side, length in zip(self._sides(), longest, strict=True)
        )
        body = self._cells(latex.escaped).to_latex(index=False, column_format=columns)
        return _FLOAT % (latex.escaped(self.caption), body.strip() if columns else "No columns.")

    def html(self) -> str:
        cells = self._cells(lambda text: _unbroken(html.escape(" ".join(text.split()))))
        aligned = [f'<div style="text-align:{side}">{{}}</div>'.format for side in self._sides()]
        cells.columns = [align(name) for align, name in zip(aligned, cells, strict=True)]
        body = cells.to_html(index=False, escape=False, border=0, formatters=aligned)
        body = re.sub(r"\n\s+", "", body)
        return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{body}</div>'

    def text(self) -> str:
        return self._cells(str).to_string(index=False)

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

    def _cells(self, escaped: Callable[[str], str]) -> pd.DataFrame:
        """The frame as text for reading."""
        cells = self._flat().map(shown)
        if self._labels() > 1:  # An outer label stands once, at the head of its group.
            outer = cells.iloc[:, 0]
            cells.iloc[:, 0] = outer.mask(outer == outer.shift(), "")
        return cells.map(escaped).rename(columns=escaped).reset_index(drop=True)

    def _sides(self) -> list[str]:
        numeric = self._flat().map(lambda value: isinstance(value, Real) and not _missing(value))
        return ["right" if any(column) else "left" for column in numeric.to_numpy().T]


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


def plain_rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """For JSON: with None for what is missing, and ten figures, as further ones vary by CPU."""
    text = frame.to_json(orient="records", double_precision=15)
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.10g}"))


def _unbroken(markup: str) -> str:
    """Keep a browser from wrapping inside "ECGP-5" or "49 of 50"."""
    return re.sub(r"\w+-\d+|\d+ of \d+", r'<span style="white-space:nowrap">\g<0></span>', markup)


def _plain(value: Any) -> str:
    if _missing(value):
        return ""
    if isinstance(value, float | Limit):  # Further digits would vary with the CPU and with SciPy.
        return format(value, ".15g" if float(value).is_integer() else ".10g")
    # A spreadsheet would run text that starts like a formula. A lone sign or number is harmless.
    formula = isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.,]*%?$)", value)
    return f"'{value}" if formula else str(value)


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)
