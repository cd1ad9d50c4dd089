import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import cgplib as cgp
from cgplib.io.solve import solve
from cgplib.papers.notebooks import Kernels, Notebook
from cgplib.problems.circuits import all_rows

NAMES = ("a b", "#c", "d\\", ".end", "n1", "a_b", "é\n.names x")


def pla(bits):
    inputs = len(bits).bit_length() - 1
    rows = [f"{k:0{inputs}b} {''.join(map(str, row))}" for k, row in enumerate(bits)]
    return "\n".join([f".i {inputs}", f".o {bits.shape[1]}", *rows, ".e", ""])


BITS = np.random.default_rng(0).integers(2, size=(128, 4))


@pytest.fixture
def awkward(by_hand):
    """Every gate, wires read twice, constants, an input as an output, and names that clash."""
    gates = "and or xor nand nor xnor and_not not mux"
    rows = [[k, k % 7, (k + 3) % 7, 6] for k in range(9)]
    rows += [[2, 0, 0, 0], [5, 1, 1, 1], [3, 8, 8, 8], [8, 9, 10, 9], [9, 0, 0, 0]]
    outputs = [*range(7, 21), 0, 7]
    return by_hand(gates, rows, outputs, NAMES, (NAMES * 3)[:16], kind="boolean")


def test_blif_reads_back_whatever_the_names(awkward, tmp_path):
    cgp.export(awkward, tmp_path / "a #b.blif", ["one\n.inputs z", "ends in \\"])
    table = cgp.read_truth_table(tmp_path / "a #b.blif")
    assert table.interface.inputs == ("a_b", "_c", "d_", ".end", "n1", "a_b_2", "é_.names_x")
    assert np.array_equal(table.outputs, awkward(all_rows(7)))


def test_abc_finds_the_blif_equal_to_the_table(abc, awkward, file, tmp_path):
    def verdict(bits):
        file("table.pla", pla(bits))
        command = [abc, "-c", "cec -n table.pla out.blif"]  # its status is 0 in either case
        return subprocess.check_output(command, cwd=tmp_path, text=True, errors="replace")

    cgp.export(awkward, tmp_path / "out.blif", ["ends in \\"])
    assert "Networks are equivalent" in verdict(awkward(all_rows(7)))
    solve(file("random.pla", pla(BITS)), seconds=0.1, out=tmp_path / "out.blif", functions="nand")
    assert "Networks are equivalent" in verdict(BITS)
    assert "NOT EQUIVALENT" in verdict(BITS ^ np.eye(128, 4, dtype=int))


def test_solve_names_the_winner_and_saves_a_correct_run(file, tmp_path, capsys):
    solve(file("t.pla", pla(BITS)), seconds=1e-9, out=tmp_path / "run.json", functions="nor")
    assert "The Shannon diagram won" in capsys.readouterr().out
    run = cgp.load(tmp_path / "run.json")
    assert run.solved and np.array_equal(run.program(all_rows(7)), BITS)
    assert [f.name for f in run.program.interface.functions] == ["nor"]
    assert cgp.evolve(run.problem, start=run).program == run.program


def test_ctrl_c_exports_a_correct_circuit(file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cgp.Evolution, "advance", lambda *_: signal.raise_signal(signal.SIGINT))
    solve(file("t.pla", pla(BITS)), seed=1, out=tmp_path / "t.blif")
    assert "Interrupted" in capsys.readouterr().out
    assert np.array_equal(cgp.read_truth_table(tmp_path / "t.blif").outputs, BITS)


def test_a_refusal_leaves_the_old_file(file):
    out = file("old.v", "kept")
    with pytest.raises(ValueError, match="circuits of and, or"):
        solve(file("t.pla", pla(BITS)), out=out, functions="and,or")
    unsolved = cgp.evolve(cgp.problems.multiplier(3), seed=1, max_evaluations=2)
    with pytest.raises(ValueError, match="output bits wrong"):
        cgp.export(unsolved, out)
    assert out.read_text() == "kept"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wire.csv", "a,b,y\n0,0,0\n0,1,1\n1,0,0\n1,1,1\n"),
        ("random.pla", pla(np.random.default_rng(0).integers(2, size=(512, 3)))),
        ("sparse.pla", ".i 17\n.o 2\n11--0-----------1 1-\n0-1-------------- 01\n.e\n"),
    ],
    ids=["no gates", "many gates", "many rows"],
)
def test_the_notebook_runs_on_the_readers_file(file, name, text):
    path = Path(__file__).parents[2] / "notebooks" / "beyond" / "your_own_circuit.ipynb"
    kernels = Kernels()
    try:
        settings = {"file": str(file(name, text)), "seconds": 0.2}
        executed, _ = kernels.execute(Notebook.read(path), settings)
    finally:
        kernels.kill()
    assert f"<{Path(name).stem}: " in executed and '"False"' not in executed
