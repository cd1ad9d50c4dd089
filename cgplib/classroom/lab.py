"""`cgplib lab`: JupyterLab on a folder of the notebooks, while the kernels compile behind it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat

from cgplib import checks
from cgplib.papers import folders
from cgplib.writing import check_writable, write_whole

START = "00_start_here.ipynb"
DEFAULT_FOLDER = "cgplib-notebooks"


def lab(
    folder: Path | None = None,
    *,
    browser: bool = True,
    port: int | None = None,
    prepare: bool = False,
) -> None:
    """Serve the notebooks until Ctrl-C. With `prepare`, copy and compile but start no server."""
    if port is not None:
        checks.whole_number("port", port, 1, 65_535)
    folder = notebooks_in(folder)
    if prepare:
        from cgplib.classroom.warm import warm_up

        print("Compiling, which is needed only once.", flush=True)
        warm_up()
        print("Ready.")
        return

    from jupyterlab.labapp import LabApp

    options = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{START}",
        "--LabApp.news_url=None",  # A classroom may have no network.
        *([] if browser else ["--no-browser"]),
        *([] if port is None else [f"--port={port}"]),
    ]
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # The kernel must be the Python that has cgplib.
    with warming():
        LabApp.launch_instance(options)


def notebooks_in(folder: Path | None) -> Path:
    """The folder to work in, with every notebook that it lacked. No file there is ever replaced."""
    source = folders.home() / "notebooks"
    if not (source / START).is_file():
        raise FileNotFoundError(f"the notebooks are missing from {source}")
    if folder is None and folders.in_checkout():
        return source
    folder = (folder or Path(DEFAULT_FOLDER)).expanduser().resolve()
    if source in folder.parents:
        raise ValueError(f"{folder} is inside the original notebooks; choose another folder")
    check_writable(folder, "the notebooks")
    copied = kept = 0
    for original in originals(source):
        copy = folder / original.relative_to(source)
        fresh = _handout(original)
        if not os.path.lexists(copy):
            write_whole(copy, fresh)
            copied += 1
        elif not copy.is_file() or copy.read_bytes() != fresh:
            kept += 1
    print(f"Files copied to {folder}: {copied}.", flush=True)
    if kept:
        print(f"Kept {kept} that differ from the originals. Rename one to get a fresh copy.")
    return folder


def _handout(original: Path) -> bytes:
    """A lesson comes without its outputs, which would give away what students are to predict."""
    if (original.parent.name, original.suffix) != ("classroom", ".ipynb"):
        return original.read_bytes()
    lesson = nbformat.read(original, as_version=4)
    for cell in lesson.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return nbformat.writes(lesson).encode()


def originals(source: Path) -> list[Path]:
    """The notebooks and their data, without Jupyter's checkpoints or Python's caches."""
    return sorted(
        path
        for path in source.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "__")) for part in path.relative_to(source).parts)
    )


@contextmanager
def warming() -> Iterator[subprocess.Popen]:
    """Compile in another process, which holds up no request to the server.

    It ends when its input closes, and so it ends with this process even after a kill.
    """
    command = [sys.executable, "-P", "-m", "cgplib.classroom.warm"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.kill()
