"""papermill executes every notebook of both papers, computing everything on a small scale."""

import os
import subprocess
import sys

import pandas as pd


def test_a_quick_pass_writes_every_table_figure_and_verdict(tmp_path):
    out = tmp_path / "out"
    done = subprocess.run(
        [sys.executable, "-m", "cgplib.cli", "reproduce", "--quick", "--out", out],
        env={**os.environ, "CGPLIB_RUN_CACHE": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr

    for paper, tables, figures in (("walker_miller", 16, 11), ("wilson_banzhaf", 2, 6)):
        expected = {f"table_{n:02}.{x}" for n in range(1, tables + 1) for x in ("csv", "md", "tex")}
        expected |= {f"figure_{n:02}.{x}" for n in range(1, figures + 1) for x in ("png", "pdf")}
        assert expected <= {path.name for path in (out / paper).iterdir()}
    assert len(pd.read_csv(out / "scorecard.csv")) == 90
    assert len(pd.read_csv(out / "claims.csv")) == 12 + 8
    assert "Walker" in (out / "index.html").read_text()
