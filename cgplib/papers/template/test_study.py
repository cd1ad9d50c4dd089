"""`pytest` checks that the study runs, and that it gives its committed records again."""

import csv
import os
import subprocess
import sys
from pathlib import Path


def test_the_study_comes_out_the_same(tmp_path: Path) -> None:
    # Once the study takes long, add "--runs", "10": those are compared with your first ten.
    command = [sys.executable, "-m", "cgplib.cli", "reproduce", "--out", str(tmp_path)]
    afresh = os.environ | {"CGPLIB_RUN_CACHE": str(tmp_path / "saved runs")}
    status = subprocess.call(command, cwd=Path(__file__).parent, env=afresh)
    assert status == 0, "a notebook or the article failed (1), or some records differ (3)"

    with open(tmp_path / "claims.csv", encoding="utf-8") as file:
        verdicts = {row["verdict"] for row in csv.DictReader(file)}
    assert verdicts and "untested" not in verdicts
    assert (tmp_path / "article.pdf").is_file()
