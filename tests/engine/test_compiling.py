"""What only a second process can show: another CPU, edited sources, and the cache on disk."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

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
    (problems.heart(), cgp.DCG()),
    (problems.mexican_hat(), cgp.LGP(mutation=cgp.PerGene())),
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


@pytest.mark.slow
def test_a_cpu_without_vector_instructions_gives_identical_records(tmp_path):
    here = {}
    exec(RECORDS, here)
    generic = python(f"{RECORDS}print(records)", tmp_path, NUMBA_CPU_NAME="generic")
    assert generic == str(here["records"])


SUBTRACT = """
import cgplib as cgp
problem = cgp.problems.regression([[0, 0]], [0], ["sub"])
print(cgp.CGP(nodes=1).genotype(problem, [0, 0, 1, 2]).program([7, 2]).item())
"""


@pytest.fixture
def copy(tmp_path):
    ignored = shutil.ignore_patterns("__py*")
    return shutil.copytree(Path(cgplib.__file__).parent, tmp_path / "cgplib", ignore=ignored)


def test_only_an_edit_to_the_core_compiles_it_again(tmp_path, copy):
    """The edit is in another file than the kernel that it reaches, which numba alone would miss."""

    def after(file, old, new):
        (copy / file).write_text((copy / file).read_text("utf-8").replace(old, new), "utf-8")
        printed = python(
            SUBTRACT + "print(cgp.engine.SOURCE_KEY)", tmp_path, NUMBA_CACHE_DIR=str(cache)
        )
        return *printed.split(), len(list(cache.rglob("*.nbc")))

    cache = tmp_path / "cache"
    value, key, files = after("functions.py", "\n", "\r\n")
    assert (value, key) == ("5.0", cgplib.engine.SOURCE_KEY) and files
    assert after("estimators/bounds.py", "0.2", "0.3") == (value, key, files)
    new_value, new_key, more_files = after("functions.py", "a - b", "a - b - b")
    assert (new_value, more_files) == ("3.0", 2 * files) and new_key != key


def test_processes_that_compile_at_once_never_share_a_cache_index(tmp_path):
    """Each index lists one file, so none can come to point at another's machine code."""
    with_mux = """
import cgplib as cgp
problem = cgp.problems.even_parity(3, ["mux"])
print(cgp.CGP(nodes=1).genotype(problem, [0, 0, 1, 2, 3]).program([1, 1, 0]).item())
"""
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            printed = pool.map(
                partial(python, folder=tmp_path, NUMBA_CACHE_DIR=str(tmp_path)),
                [SUBTRACT, with_mux],
            )
            assert list(printed) == ["5.0", "1"]
    assert len(list(tmp_path.rglob("*.nbi"))) == len(list(tmp_path.rglob("*.nbc"))) > 0


def test_it_runs_where_no_cache_can_be_written(tmp_path, copy):
    (blocked := tmp_path / "file").touch()  # no folder can be made here, even by root
    for package in copy.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert python(SUBTRACT, tmp_path, **homes) == "5.0"


def test_only_classes_that_numba_documents_as_bases_are_subclassed():
    listing = """
import cgplib, importlib, inspect, pkgutil
modules = pkgutil.walk_packages(cgplib.engine.__path__, "cgplib.engine.")
classes = [c for m in modules for c in vars(importlib.import_module(m.name)).values()
           if inspect.isclass(c) and c.__module__ == m.name]
print(*{b.__name__ for c in classes for b in c.__bases__ if b.__module__.startswith("numba")})
"""
    bases = set(python(listing, Path(cgplib.__file__).parents[1]).split())
    types = {"Type", "Callable", "IterableType", "IteratorType"}
    assert bases == types | {"StructModel", "AttributeTemplate", "FunctionPass", "CompilerBase"}


def test_switching_numba_off_is_refused_by_name(tmp_path):
    with pytest.raises(AssertionError, match="RuntimeError: .*NUMBA_DISABLE_JIT"):
        python(SUBTRACT, tmp_path, NUMBA_DISABLE_JIT="1")
