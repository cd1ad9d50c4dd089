"""How a notebook shows its tables, figures and claims, and writes them to its results folder."""

from __future__ import annotations

import base64
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from cgplib.papers import pictures
from cgplib.papers.claims import Finding
from cgplib.papers.parameters import QUICK_EVALUATIONS, QUICK_RUNS
from cgplib.papers.results import Results, file_name
from cgplib.papers.tables import Table, plain_rows
from cgplib.writing import write_together

STATUS = {"cgplib": "status"}  # Marks the one output that says how the runs were obtained.


class Presenter:
    """The part of a `Study` that faces the reader. Outside Jupyter it prints."""

    def __init__(self, results: Results, out: Path | None, shell: Any) -> None:
        self._results, self.out, self._shell = results, out, shell
        self._status: Any = None

    def applies(self, condition: object, otherwise: str) -> bool:
        """Whether a cell has anything to show with these settings. If not, it says why."""
        if not condition:
            self._show({"text/html": f"<i>{escape(otherwise)}</i>", "text/plain": otherwise})
        return bool(condition)

    def table(
        self, number: int | str, frame: pd.DataFrame, caption: str = "", *, show: bool = True
    ) -> None:
        """Write a table as CSV, Markdown and LaTeX, and `show` it unless it is too long to read.

        A `number` of 3 gives table_03. A name in its place gives <notebook>_<name>.
        """
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"a table must be a DataFrame, not a {type(frame).__name__}")
        stem, title = self._naming("table", number)
        if frame.empty:
            if show:
                self.applies(False, f"{caption} With these settings there is nothing to list.")
            return
        table = Table(frame, f"{title}. {caption}" if title else caption)
        files = {"csv": table.csv(), "md": table.markdown()}
        files["tex"] = Table(frame, caption).latex()  # LaTeX numbers its captions itself.
        self._exhibit(stem, title, caption, files, html=table.html())
        if show:
            text = f"{table.caption}\n{table.text()}"
            self._show({"text/html": captioned(title, caption) + table.html(), "text/plain": text})

    def figure(self, number: int | str, figure: Any, caption: str = "") -> None:
        """Show a matplotlib figure (or axes, or a seaborn grid) and write it as PNG and PDF."""
        import matplotlib.pyplot as plt

        stem, title = self._naming("figure", number)
        figure = getattr(figure, "figure", figure)
        files, key = {}, ""
        if self.out:
            key = pictures.data_key(figure)
            files = pictures.earlier(self.out, self._results.section, stem, key) or {
                kind: pictures.rendered(figure, kind, 200) for kind in ("png", "pdf")
            }
        self._exhibit(stem, title, caption, files, data=key)
        picture = base64.b64encode(pictures.rendered(figure, "png", 100)).decode()
        plt.close(figure)
        self._show({"image/png": picture, "text/plain": title or stem})
        if title or caption:
            self._show({"text/html": captioned(title, caption), "text/plain": caption})

    def claim(self, number: int | str, claim: str, finding: Finding, **more: Any) -> None:
        """Show the verdict on a claim, such as 5, "5a" or "speed", and enter it in claims.csv."""
        if not isinstance(finding, Finding):
            raise TypeError(f"a claim needs a finding, as claims.better gives, not {finding!r:.40}")
        number = " ".join(str(number).split())
        if not number:
            raise ValueError("a claim needs a number or a name")
        finding = finding.only_if(not self._results.settings["quick"])
        verdict, test = finding.verdict, finding.test
        entry = {"claim": claim, "test": test, "evidence": finding.lines, "verdict": verdict}
        self._results.claims[number] = entry | {"parts": list(finding.numbers), **more}
        self._update()
        basis = " ".join(filter(None, [f"{test}.", more.get("source"), more.get("robustness")]))
        items = "".join(f"<li>{escape(line)}</li>" for line in finding.lines)
        heading = captioned(f"Claim {number}: {verdict}", claim)
        page = f"{heading}<ul>{items}</ul><p><i>{escape(basis)}</i></p>"
        text = f"Claim {number}: {verdict}. {claim}\n{finding.evidence}\n{basis}"
        self._show({"text/html": page, "text/plain": text})

    def quote(self, **values: Any) -> None:
        """Keep numbers, texts, or lists or dicts of them, for the article's `value(name)`."""
        self._results.quoted |= plain_rows(pd.DataFrame([values], dtype=object))[0]
        self._update()

    def _naming(self, kind: str, number: int | str) -> tuple[str, str]:
        """A file stem and a title. A named one is filed under its notebook, and has no title."""
        if isinstance(number, str):
            return f"{self._results.name}_{file_name(number)}", ""
        return f"{kind}_{number:02}", f"{kind.title()} {number}"

    def _exhibit(
        self, stem: str, title: str, caption: str, formats: dict[str, Any], **content: str
    ) -> None:
        files = {f"{self._results.paper}/{stem}.{kind}": data for kind, data in formats.items()}
        entry = {"title": title, "caption": caption, "files": list(files), "html": "", **content}
        self._results.exhibits[f"{stem} {'table' if entry['html'] else 'figure'}"] = entry
        self._update(files)

    def _update(self, files: dict[str, Any] | None = None) -> None:
        """Write what is new, and bring the status line up to date."""
        if self.out:
            files = {**(files or {}), self._results.path: self._results.text()}
            write_together({self.out / name: content for name, content in files.items()})
        if self._shell:
            from IPython.display import display

            text = self._status_line()
            bundle = {"text/html": f"<i>{text}</i>", "text/plain": text}
            if self._status is None:
                self._status = display(bundle, raw=True, metadata=STATUS, display_id=True)
            else:
                self._status.update(bundle, raw=True, metadata=STATUS)

    def _status_line(self) -> str:
        entries = self._results.experiments.values()
        read = sum(entry["read"] for entry in entries)
        text = f"Seed {self._results.settings['seed']}."
        if self._results.settings["quick"]:
            text += (
                f" A quick look, no replication: at most {QUICK_RUNS} runs "
                f"of {QUICK_EVALUATIONS:,} evaluations."
            )
        if entries:
            text += (
                f" Experiments: {len(entries) - read} computed, {read} read from the committed "
                f"records; {sum(entry['runs'] for entry in entries):,} runs in all."
            )
        if solved := sum(entry["solved"] for entry in entries):
            text += f" The plain interpreter confirmed all {solved:,} solutions."
        return text

    def _show(self, bundle: dict[str, str]) -> None:
        if self._shell:
            from IPython.display import display

            display(bundle, raw=True)
        else:
            print(bundle["text/plain"])


def captioned(title: str, caption: str) -> str:
    bold = f"<b>{escape(title)}.</b> " if title else ""
    return f"<p>{bold}{escape(caption)}</p>"
