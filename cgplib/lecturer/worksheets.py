"""A lesson as a page to print, with room to write in or with the answers."""

import base64
import mimetypes
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from cgplib.lecturer.lessons import (
    BLANK,
    Lesson,
    Solution,
    asks_for_a_prediction,
    check_in,
    is_housekeeping,
    without_links,
)
from cgplib.lecturer.pages import page
from cgplib.papers.site import prose
from cgplib.papers.site.cells import Block, Cells
from cgplib.papers.site.chapters import Chapter


def worksheet(lesson: Lesson, worked: dict[str, Solution], *, answers: bool) -> bytes:
    blocks = list(_blocks(lesson, worked, answers))
    title = f"{lesson.title}: answers" if answers else lesson.title
    return page("worksheet", title=title, blocks=blocks, answers=answers)


def _blocks(lesson: Lesson, worked: dict[str, Solution], answers: bool) -> Iterator[Block]:
    gives_away = False  # From a prediction to the next heading, any output may hold its result.
    for cell in lesson.notebook.cells:
        if cell.cell_type == "markdown":
            gives_away = "\n### Predict" in f"\n{cell.source}" or (
                gives_away and "\n#" not in f"\n{cell.source}"
            )
            yield {"kind": "prose", "html": _prose(cell.source)}
        elif check := check_in(cell):
            yield _task(cell.source[: check.start()], worked[check[1]], answers)
        elif cell.cell_type == "code" and not is_housekeeping(cell):
            if asks_for_a_prediction(cell):
                gives_away = True
                blanks = [line.split()[0] for line in BLANK.findall(cell.source)]
                yield {"kind": "blanks", "names": [name.replace("_", " ") for name in blanks]}
            else:
                yield {"kind": "code", "html": prose.python(cell.source)}
            if answers or not gives_away:
                yield from _outputs(cell)


def _task(question: str, solution: Solution, answers: bool) -> Block:
    if answers:
        explanation = _prose(solution.explanation)
        return {"kind": "answer", "why": explanation, "html": prose.python(solution.code)}
    lines = len(solution.code.splitlines()) + 1
    return {"kind": "question", "html": prose.python(question.rstrip()), "lines": lines}


def _prose(text: str) -> str:
    return prose.markdown(without_links(text), lambda address: None)


def _outputs(cell: NotebookNode) -> Iterator[Block]:
    """As the site shows them, but with each picture inside the page."""
    shown = Cells(Chapter("", None, [cell], False, ""), [], Path())
    for block in shown.blocks():
        if block["kind"] == "picture":
            kind, _ = mimetypes.guess_type(block["file"])
            content = base64.b64encode(shown.pictures[block["file"]]).decode()
            block["file"] = f"data:{kind};base64,{content}"
        if block["kind"] == "text":  # The stored run had no student to make one.
            block["text"] = block["text"].replace(" You made no prediction.", "")
        if block["kind"] != "code":
            yield block
