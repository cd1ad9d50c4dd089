"""A student's own copies of the notebooks."""

import os
from collections.abc import Mapping
from pathlib import Path

import nbformat

from cgplib.papers import folders
from cgplib.writing import check_writable, write_whole

START = "00_start_here.ipynb"
DEFAULT_FOLDER = "cgplib-notebooks"


def notebooks_in(folder: Path | None) -> Path:
    """The folder to work in, with every notebook that it lacked. No file there is ever replaced."""
    if folder is None and folders.project() != folders.home():  # a study of the user's own
        return folders.project()
    source = folders.home() / "notebooks"
    if not (source / START).is_file():
        raise FileNotFoundError(f"the notebooks are missing from {source}")
    if folder is None and folders.in_checkout():
        return source
    folder = (folder or Path(DEFAULT_FOLDER)).expanduser().resolve()
    if source in folder.parents:
        raise ValueError(f"{folder} is inside the original notebooks; choose another folder")
    check_writable(folder, "the notebooks")
    add_missing(folder, {each.relative_to(source): _handout(each) for each in originals(source)})
    return folder


def add_missing(folder: Path, files: Mapping[Path, bytes]) -> None:
    """Write those of the files that the folder lacks, and say how it went."""
    copied = kept = 0
    for name, fresh in files.items():
        copy = folder / name
        if not os.path.lexists(copy):
            write_whole(copy, fresh)
            copied += 1
        elif not copy.is_file() or copy.read_bytes() != fresh:
            kept += 1
    print(f"Files copied to {folder}: {copied}.", flush=True)
    if kept:
        print(f"Kept {kept} that differ from the originals. Rename one to get a fresh copy.")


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
