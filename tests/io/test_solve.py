import re
import runpy
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cgplib as cgp
from cgplib.io import solve as module
from cgplib.io.solve import solve
from cgplib.problems.circuits import all_rows

COMMAND = [sys.executable, "-m", "cgplib.cli", "solve"]
XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"flow rate": RNG.uniform(1, 9, 80), "tree": RNG.choice(["ash", "oak"], 80)})


def held_out(capsys):
    return float(re.search(r"Held-out \S+ (\S+)", capsys.readouterr().out)[1])


def test_a_truth_table_to_a_saved_run(file, tmp_path, capsys):
    solve(file("xor.csv", XOR), seed=1, seconds=1, out=tmp_path / "run.json")
    assert "Solved" in capsys.readouterr().out
    assert cgp.load(tmp_path / "run.json").program(all_rows(2)).ravel().tolist() == [0, 1, 1, 0]


def test_regression_with_text_and_missing_cells(file, tmp_path, capsys):
    data = DATA.assign(y=4000 * DATA["flow rate"] + 500 * (DATA.tree == "oak"))
    data.loc[3, "y"] = np.nan
    text = data.to_csv(index=False, sep=";", decimal=",")
    solve(file("data.csv", text), ["Y"], 0.5, 1, tmp_path / "model.py")
    assert held_out(capsys) > 0.999
    program = runpy.run_path(tmp_path / "model.py")["program"]
    assert program(pd.DataFrame({"tree=oak": [1], "flow rate": [2]})) == pytest.approx(8500)
    assert "'y' is missing (1)" in (tmp_path / "model.py").read_text()


@pytest.mark.parametrize("labels", [["low", "high"], [0, 1, 2]])
def test_classification(file, capsys, labels):
    data = DATA.assign(level=pd.qcut(DATA["flow rate"], len(labels), labels))
    solve(file("data.csv", data.to_csv(index=False)), seconds=0.5, seed=1)
    assert held_out(capsys) > 0.8


def test_held_out_rows_are_not_learnt(file, capsys):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 4)), columns=list("abcy"))
    solve(file("noise.csv", noise.to_csv(index=False)), seconds=0.3, seed=1)
    assert held_out(capsys) < 0.3


def test_bad_settings_are_refused_before_any_search(file, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "find_circuit", pytest.fail)
    table, data = file("xor.txt", XOR), file("data.csv", "x,y\n2,5\n3,5\n")
    (tmp_path / "link.txt").hardlink_to(table)
    (tmp_path / "folder.py").mkdir()
    for path, settings, message in [
        (table, {"out": table}, "is the input file"),
        (table, {"out": tmp_path / "link.txt"}, "is the input file"),
        (table, {"out": tmp_path / "a.doc"}, "unknown file extension"),
        (table, {"out": tmp_path / "absent" / "a.v"}, "cannot write"),
        (table, {"out": tmp_path / "folder.py"}, "folder"),
        (table, {"seconds": 0}, "--seconds"),
        (table, {"target": ["z"]}, "unknown column 'z'"),
        (data, {"out": tmp_path / "a.v"}, "Verilog is for circuits"),
        (data, {"out": tmp_path / "a.blif"}, "BLIF is for circuits"),
        (data, {}, "'y' does not vary"),
        (file("noisy.csv", XOR + "1,1,1\n"), {}, "line 6.*--task classification"),
    ]:
        with pytest.raises((ValueError, OSError), match=message):
            solve(path, **settings)
    assert table.read_text() == XOR


def test_a_result_that_cannot_be_written_is_printed_and_kept(file, tmp_path, monkeypatch, capsys):
    def disk_is_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(module, "export", disk_is_full)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(OSError, match="No space.*the result is in") as error:
        solve(file("xor.csv", XOR), seed=1, seconds=1, out=tmp_path / "xor.v")
    assert "y = " in capsys.readouterr().out
    assert cgp.load(str(error.value).partition("result is in ")[2]).solved


def test_an_error_is_one_line(file):
    path = file("bad.pla", ".i 2\n.o 1\n0z 1\n")
    result = subprocess.run([*COMMAND, path], capture_output=True, text=True)
    assert result.returncode == 1 and not result.stdout
    assert result.stderr == f"cgplib: error: {path}, line 3: expected 0, 1, - or ~, not 'z'\n"


def test_ctrl_c_keeps_the_best_formula_so_far(file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cgp.Evolution, "advance", lambda *_: signal.raise_signal(signal.SIGINT))
    data = DATA.assign(y=DATA["flow rate"] ** 2)
    solve(file("data.csv", data.to_csv(index=False)), seed=1, out=tmp_path / "model.txt")
    assert held_out(capsys) > 0.8  # a straight line
    assert "Interrupted" in (tmp_path / "model.txt").read_text()


@pytest.mark.parametrize(("words", "said"), [(["--help"], "--target"), ([], "Missing argument")])
def test_the_command_explains_itself(words, said):
    result = subprocess.run([*COMMAND, *words], capture_output=True, text=True)
    assert said in result.stdout + result.stderr and "Traceback" not in result.stderr
