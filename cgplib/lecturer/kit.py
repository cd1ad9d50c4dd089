"""`cgplib kit`: every lesson as slides, as a worksheet, and as a worksheet with its answers."""

from importlib.util import find_spec
from pathlib import Path

import nbformat

from cgplib.classroom.handouts import add_missing
from cgplib.lecturer.lessons import lessons, solutions
from cgplib.lecturer.pages import TEMPLATES
from cgplib.lecturer.slides import slides
from cgplib.lecturer.worksheets import worksheet
from cgplib.papers import folders
from cgplib.writing import check_writable


def write_kit(folder: Path) -> None:
    folder = folder.expanduser().resolve()
    if folder.is_relative_to(folders.home() / "notebooks"):
        raise ValueError(f"{folder} is inside the original notebooks; choose another folder")
    check_writable(folder, "the kit")
    worked = solutions()
    files = {Path("slides/rise.css"): (TEMPLATES / "rise.css").read_bytes()}
    for lesson in lessons():
        files[Path(f"slides/{lesson.name}.ipynb")] = nbformat.writes(slides(lesson)).encode()
        files[Path(f"worksheets/{lesson.name}.html")] = worksheet(lesson, worked, answers=False)
        files[Path(f"answers/{lesson.name}.html")] = worksheet(lesson, worked, answers=True)
    add_missing(folder, files)
    if not find_spec("jupyterlab_rise"):
        print("To present the slides, install jupyterlab-rise: it is cgplib's `slides` extra.")
