"""What only a second process can show: another CPU, and edited sources."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cgplib

RECORDS = """
import cgplib as cgp
from cgplib import problems

records = []
for problem, representation in [
    (problems.even_parity(5), cgp.CGP(nodes=50)),
    (problems.even_parity(8), cgp.ECGP(nodes=50)),
    (problems.polynomial(6), cgp.CGP(nodes=100)),
    (problems.lawnmower(256), cgp.CGP(nodes=50)),
    (problems.hiff(256), cgp.ECGP(nodes=50)),
]:
    run = cgp.evolve(problem, representation, search=cgp.OnePlusLambda(4), seed=1,
                     max_evaluations=20_000)
    records.append((run.evaluations, run.history.tolist(), run.genotype.genes.tolist()))
"""


def python(source, folder, **environment):
    environment = {**os.environ, **environment}
    command = [sys.executable, "-c", source]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_cpu_without_vector_instructions_gives_identical_records(tmp_path):
    here = {}
    exec(RECORDS, here)
    generic = python(f"{RECORDS}print(records)", tmp_path, NUMBA_CPU_NAME="generic")
    assert generic == str(here["records"])


def test_an_edited_source_never_meets_stale_compiled_code(tmp_path):
    """The edit is in another file than the kernel that it reaches, which numba alone would miss."""
    copy = tmp_path / "cgplib"
    shutil.copytree(Path(cgplib.__file__).parent, copy, ignore=shutil.ignore_patterns("__py*"))
    source = """
import cgplib as cgp
problem = cgp.problems.regression([[0, 0]], [0], ["sub"])
print(cgp.CGP(nodes=1).genotype(problem, [0, 0, 1, 2]).program([7, 2]).item())
"""
    cache = tmp_path / "cache"
    assert python(source, tmp_path, NUMBA_CACHE_DIR=str(cache)) == "5.0"
    assert list(cache.rglob("*.nbc"))
    functions = copy / "functions.py"
    functions.write_text(functions.read_text("utf-8").replace("a - b", "a - b - b"), "utf-8")
    assert python(source, tmp_path, NUMBA_CACHE_DIR=str(cache)) == "3.0"
