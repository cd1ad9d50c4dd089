"""`python -m cgplib.classroom.refresh [NOTEBOOK...]`: execute notebooks and store their outputs.

By default it takes those that have no Study, which `cgplib reproduce` has no reason to run.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from cgplib.classroom.handouts import originals
from cgplib.papers import folders
from cgplib.papers.notebooks import Kernels, Notebook, NotebookError
from cgplib.writing import write_whole


def without_study() -> list[Path]:
    files = originals(folders.home() / "notebooks")
    return [
        path for path in files if path.suffix == ".ipynb" and b"Study(" not in path.read_bytes()
    ]


def refresh(paths: Sequence[Path]) -> bool:
    """Whether all went well. A notebook that fails, or is saved meanwhile, stays as it is."""
    kernels, well = Kernels(), True
    for notebook in [Notebook.read(path.resolve()) for path in paths]:
        began = time.monotonic()
        try:
            executed, warnings = kernels.execute(notebook, {})
            if notebook.path.read_bytes() != notebook.source:
                raise NotebookError("it was saved while it was being executed")
        except NotebookError as error:
            print(f"{notebook.section}: FAILED: {error}")
            well = False
            continue
        finally:
            kernels.kill()
        write_whole(notebook.path, executed)
        print(f"{notebook.section}: {time.monotonic() - began:.0f} s", *warnings, sep="\n  ")
    return well


if __name__ == "__main__":
    try:
        if not sys.argv[1:] and not folders.in_checkout():
            raise ValueError("outside a checkout, name the notebooks to execute")
        sys.exit(not refresh([Path(name) for name in sys.argv[1:]] or without_study()))
    except (OSError, ValueError) as error:
        sys.exit(f"refresh: error: {error}")
