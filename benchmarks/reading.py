"""How long files take to read, at a usual size and at ten and a hundred times that.

    python benchmarks/reading.py

Prints CPU seconds: of the reader in Python, and of a new process that runs `cgplib solve` up to
the search. A truth table grows by 3 or 4 inputs a step.
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from cgplib.io.data import read_table
from cgplib.io.truth_tables import read_truth_table

SIZES = (1_000, 10), (10_000, 13), (100_000, 17)  # rows of data, inputs of a truth table
WITHOUT_SEARCH = """
import sys
import cgplib.cli, cgplib.io.data, cgplib.io.solve as command
command._model = lambda cells, *_: (cgplib.io.data.read_data(cells), sys.exit())
command.find_circuit = lambda *_: sys.exit()
cgplib.cli.main()
"""


def write_data(folder, rows):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 10))).add_prefix("x").round(6)
    text = frame.to_csv(index=False)
    (folder / "data.csv").write_text(text)
    (folder / "data.csv.gz").write_bytes(gzip.compress(text.encode(), 1))
    (folder / "blanks.txt").write_text(text.replace(",", "   "))
    frame.to_excel(folder / "data.xlsx", index=False)
    return ["data.csv", "data.csv.gz", "blanks.txt", "data.xlsx"]


def write_tables(folder, inputs):
    outputs = np.random.default_rng(0).integers(0, 16, 2**inputs)
    rows = [(f"{row:0{inputs}b}", f"{value:04b}") for row, value in enumerate(outputs)]
    names = " ".join(f"x{k}" for k in range(inputs))
    covers = (
        [f".names {names} y{k}", *(f"{x} 1" for x, y in rows[:: 2**inputs // 64] if y[k] == "1")]
        for k in range(4)
    )
    files = {
        "table.pla": [f".i {inputs}", ".o 4", *map(" ".join, rows)],
        "columns.txt": [f"{names} | p q r s", *(" ".join(f"{x}|{y}") for x, y in rows)],
        "buses.txt": [f"x[{inputs - 1}..0] | y[3..0]", *map(" | ".join, rows)],
        "table.truth": ["".join(y[k] for _, y in rows) for k in range(4)],
        "table.blif": [f".inputs {names}", ".outputs y0 y1 y2 y3", *sum(covers, []), ".end"],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines))
    return list(files)


def seconds(read, path):
    start = time.process_time()
    read(path, verbose=False)
    in_python = time.process_time() - start
    code = WITHOUT_SEARCH if read is read_table else WITHOUT_SEARCH.replace(" cgplib.io.data,", "")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", code, "solve", path], check=True, capture_output=True)
    return f"{in_python:.2f} / {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f}"


if __name__ == "__main__":
    times = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows, inputs in SIZES:
            readers = dict.fromkeys(write_data(folder, rows), read_table)
            readers |= dict.fromkeys(write_tables(folder, inputs), read_truth_table)
            column = f"{rows:,} rows, {inputs} inputs"
            times[column] = {file: seconds(read, folder / file) for file, read in readers.items()}
    print(pd.DataFrame(times).to_markdown())
