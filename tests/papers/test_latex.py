"""The .tex tables, compiled by a real LaTeX with only the packages that the docs name."""

import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from cgplib.papers.tables import Table

pytestmark = pytest.mark.slow
FIGURES = Path(__file__).parents[2] / "figures"
DOCUMENT = r"""\documentclass{article}
\usepackage{booktabs,graphicx}
\begin{document}
\listoftables
%s
\end{document}
"""
AWKWARD = [
    r"\input{missing} \end{table} 100% #1 a_b^c ~ $5 & {x",
    "[1] first",
    "* starred",
    '<a> |b| "c" -- !` ^^M',
    "two\n\nparagraphs\tand\x00\x1b\x7f controls",
    "θ ≥ λ², Δ ≠ ∞, x₁ → ✓ 漢字 🙂",
    "Gödel, Erdős, Łukasiewicz, Þór, Dąbrowski, e\N{COMBINING ACUTE ACCENT}",
    "",
]


@pytest.fixture
def typeset(tmp_path, pdflatex):
    """Compiles tables by their file names, and returns LaTeX's log."""

    def run(tables):
        for name, text in tables.items():
            (tmp_path / name).write_text(text, "utf-8")
        inputs = "\n".join(rf"\clearpage\input{{{name}}}" for name in tables)
        (tmp_path / "all.tex").write_text(DOCUMENT % inputs, "utf-8")
        options = "-interaction=nonstopmode -halt-on-error -file-line-error -no-shell-escape"
        for _ in range(2):  # The second pass reads the captions back from the list of tables.
            done = subprocess.run(
                [pdflatex, *options.split(), "all.tex"], cwd=tmp_path, capture_output=True
            )
            assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
        return (tmp_path / "all.log").read_text("utf-8", "replace")

    return run


def test_every_committed_table_compiles(typeset):
    paths = sorted(FIGURES.rglob("*.tex"))
    assert len(paths) >= 18  # The papers' own.
    typeset({f"{path.parent.name}-{path.name}": path.read_text("utf-8") for path in paths})


def test_awkward_text_compiles_as_a_caption_a_heading_a_label_and_a_cell(typeset):
    tables = {
        f"awkward{number}.tex": Table(pd.DataFrame({text: text}, index=[text, text]), text).latex()
        for number, text in enumerate(AWKWARD)
    }
    assert "Missing character" not in typeset(tables)


def test_every_letter_and_sign_compiles(typeset):
    codes = [*range(0x400), *range(0x1E00, 0x2300)]
    rows = [" ".join(map(chr, codes[start : start + 16])) for start in range(0, len(codes), 16)]
    log = typeset({"letters.tex": Table(pd.DataFrame({"text": rows}), "").latex()})
    assert "Missing character" not in log


def test_any_shape_stays_on_its_page(typeset):
    frames = {
        "empty.tex": pd.DataFrame(columns=["a", "b"]),
        "nothing.tex": pd.DataFrame(),
        "wide.tex": pd.DataFrame([range(60)]),
        "tall.tex": pd.DataFrame({"n": range(200)}),
        "wordy.tex": pd.DataFrame({"Claim": ["A claim. " * 12], "Evidence": ["3 bits; " * 900]}),
    }
    log = typeset({name: Table(frame, "A caption.").latex() for name, frame in frames.items()})
    assert not re.search("Float too large|Overfull", log)
