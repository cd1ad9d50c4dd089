"""Finding the students, and their notebooks under whatever names they come."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cgplib.lecturer.lessons import Lesson
from cgplib.papers import folders

ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz")


@dataclass(frozen=True)
class HandIn:
    """One notebook, as an attempt at one lesson."""

    folder: Path  # the student's
    file: Path  # within that folder
    lesson: Lesson
    code: list[str]  # of each cell; prose has none

    @classmethod
    def worked(cls, lesson: Lesson, folder: Path) -> Self:
        code = [cell.source for cell in lesson.solved().cells if cell.cell_type == "code"]
        return cls(folder, Path(lesson.name), lesson, code)


def student_folders(folder: Path) -> list[Path]:
    found = [path for path in folder.iterdir() if path.is_dir() and not _is_clutter(path)]
    return sorted(found, key=lambda path: (name_of(path).casefold(), path.name))


def name_of(folder: Path) -> str:
    """macOS stores a letter and its accent apart, which would match no class list."""
    return unicodedata.normalize("NFC", folder.name).encode(errors="replace").decode()


def files_in(folder: Path) -> list[Path]:
    """A student's own files, relative to their folder. Links to other folders are not followed."""
    found = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not _is_clutter(Path(parent, name))]
        paths = [Path(parent, name) for name in names if not name.startswith(".")]
        found += [path.relative_to(folder) for path in paths if os.path.isfile(path)]
    return sorted(found)


def _is_clutter(folder: Path) -> bool:
    """Checkpoints, caches, what macOS adds to an archive, or a whole Python environment."""
    is_generated = folder.name.startswith(".") or folder.name in ("__MACOSX", "__pycache__")
    return is_generated or os.path.exists(folder / "pyvenv.cfg")


def collect(folder: Path, lessons: Sequence[Lesson]) -> tuple[list[HandIn], list[str]]:
    """A student's attempts at these lessons, and a note on each file that could not be used."""
    # Students hand in their whole course folder, with the papers' notebooks in it.
    not_lessons = {path.stem for path in (folders.home() / "notebooks").rglob("*.ipynb")}
    not_lessons -= {lesson.name for lesson in lessons}
    handins, notes = [], []
    for file in files_in(folder):
        if file.suffix.lower() in ARCHIVES:
            notes.append(f"{file.as_posix()} is an archive, and was not unpacked.")
        if ".ipynb" not in file.name.lower():  # A browser may have saved it as "lesson.ipynb.txt".
            continue
        if (cells := _cells(folder / file)) is None:
            notes.append(f"{file.as_posix()} cannot be read as a notebook.")
            continue
        code = [source if kind == "code" else "" for kind, source in cells]
        text = "\n".join(source for _, source in cells)
        if file.stem in not_lessons and "cgplib.classroom" not in text:
            continue
        attempted = _lessons_in(file, text, lessons)
        handins += [HandIn(folder, file, lesson, code) for lesson in attempted]
        if not attempted:
            notes.append(f"{file.as_posix()} is none of the lessons, and was not run.")
    return handins, notes


def _cells(path: Path) -> list[tuple[str, str]] | None:
    """Each cell's kind and text. Its outputs and the kernel that it names are of no account."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        cells = json.loads(path.read_bytes())["cells"]
        return [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
    return None


def _lessons_in(file: Path, text: str, lessons: Sequence[Lesson]) -> list[Lesson]:
    """Files get renamed, so the surest sign comes first: the lesson's own headings and checks."""

    def has_its_exercises(lesson: Lesson) -> bool:
        sign = rf"""(^#+ Exercise |\bcheck\(\s*["']){lesson.number}\.\d"""
        return bool(re.search(sign, text, re.MULTILINE))

    def has_its_answers(lesson: Lesson) -> bool:
        signs = [rf"^(def )?{each.names[0]} *[(=]" for each in lesson.exercises]
        return 2 * sum(bool(re.search(sign, text, re.MULTILINE)) for sign in signs) > len(signs)

    def has_its_name(lesson: Lesson) -> bool:
        sign = rf"{re.escape(lesson.name)}|lesson[\W_]*0?{lesson.number}(?!\d)"
        return bool(re.search(sign, file.stem, re.IGNORECASE))

    signs = (has_its_exercises, has_its_answers, has_its_name)
    return next((found for sign in signs if (found := list(filter(sign, lessons)))), [])
