"""A lesson as a notebook that RISE shows as slides, on a screen of 1280 × 720.

A heading starts a slide, which then takes paragraphs and cells until it is full. Heights are
estimated in pixels, from the sizes that rise.css sets and from the lesson's stored outputs.
"""

import base64
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from cgplib.lecturer.lessons import (
    BLANK,
    Lesson,
    asks_for_a_prediction,
    is_housekeeping,
    is_tagged,
    without_links,
)

SLIDE, WIDTH = 670, 1160
HEADING, PROSE_LINE, TABLE_ROW, CODE_LINE, GAP = 66, 34, 36, 24, 20
FOLDED_CODE, FEEDBACK, ALL_PICTURES = 30, 100, 460
LETTERS_IN_A_LINE, PICTURE_ZOOM = 90, 1.5
RISE = {"theme": "white", "transition": "none", "center": False, "margin": 0, "slideNumber": True}


@dataclass(frozen=True)
class Piece:
    cell: NotebookNode
    height: float

    @property
    def is_heading(self) -> bool:
        return self.cell.cell_type == "markdown" and self.cell.source.startswith("#")


def slides(lesson: Lesson) -> NotebookNode:
    cells = []
    for slide in _filled(_pieces(lesson)):
        slide[0].cell.metadata["slideshow"] = {"slide_type": "slide"}
        cells += [piece.cell for piece in slide]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # Not random, so that a second kit can tell what was edited.
    return new_notebook(cells=cells, metadata={**lesson.notebook.metadata, "rise": RISE})


def _filled(pieces: Iterator[Piece]) -> list[list[Piece]]:
    """A slide that carries on from the one before repeats its heading, if there is room."""
    heading = next(pieces)
    deck = [[heading]]
    for piece in pieces:
        slide = deck[-1]
        is_full = piece.height and sum(each.height for each in slide) + piece.height > SLIDE
        if piece.is_heading:
            heading = piece
        if slide[-1].is_heading or not (is_full or piece.is_heading):
            slide.append(piece)
        elif piece.is_heading or heading.height + piece.height > SLIDE:
            deck.append([piece])
        else:
            deck.append([_prose(heading.cell.source), piece])
    return deck


def _pieces(lesson: Lesson) -> Iterator[Piece]:
    for cell in lesson.notebook.cells:
        if cell.cell_type == "markdown":
            yield from map(_prose, _paragraphs(without_links(cell.source)))
        elif cell.cell_type != "code":
            continue
        elif is_housekeeping(cell):
            unseen = {"slideshow": {"slide_type": "skip"}}
            yield Piece(new_code_cell(cell.source, metadata=cell.metadata | unseen), 0)
        elif is_tagged(cell, "exercise"):
            yield _code(cell.source, FEEDBACK)
        elif asks_for_a_prediction(cell):  # The room votes on one slide, and sees on the next.
            yield _code("".join(BLANK.findall(cell.source)).strip(), 0)
            experiment = BLANK.sub("", cell.source).strip()
            yield _prose("### Result")
            yield Piece(_folded(experiment), FOLDED_CODE + _output_height(cell))
        else:
            yield _code(cell.source, _output_height(cell))


def _paragraphs(markdown: str) -> list[str]:
    """Its headings, paragraphs, lists and tables."""
    lines, tokens = markdown.splitlines(), MarkdownIt("js-default").parse(markdown)
    spans = [token.map for token in tokens if token.level == 0 and token.map]
    paragraphs: list[str] = []
    for start, end in spans:
        text = "\n".join(lines[start:end]).strip()
        if paragraphs and paragraphs[-1].endswith(":"):  # It stays with what it introduces.
            text = f"{paragraphs.pop()}\n\n{text}"
        paragraphs.append(text)
    return paragraphs


def _prose(text: str) -> Piece:
    cell = new_markdown_cell(text)
    if text.startswith("#"):
        return Piece(cell, HEADING)
    items = re.split(r"\n\n|\n(?=[-*|] |\d+\. )", text)  # Paragraphs, items and rows.
    lines = sum(math.ceil(len(item) / LETTERS_IN_A_LINE) for item in items)
    return Piece(cell, GAP + lines * PROSE_LINE)


def _code(source: str, output_height: float) -> Piece:
    """Code that would crowd its output off the slide is folded away. It still runs."""
    height = GAP + CODE_LINE * len(source.splitlines()) + output_height
    if height > SLIDE:
        return Piece(_folded(source), FOLDED_CODE + output_height)
    return Piece(new_code_cell(source), height)


def _folded(source: str) -> NotebookNode:
    return new_code_cell(source, metadata={"jupyter": {"source_hidden": True}})


def _output_height(cell: NotebookNode) -> float:
    if "widgets." in cell.source:  # It has a slide to itself, and a line of code to run it by.
        return SLIDE - GAP - CODE_LINE
    pictures = text = 0.0
    for output in cell.outputs:
        data = output.get("data", {"text/plain": output.get("text", "")})
        if "image/png" in data:
            width, height = Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).size
            pictures += GAP + height * min(PICTURE_ZOOM, WIDTH / width)
        elif "image/svg+xml" in data:
            pictures += ALL_PICTURES
        elif rows := data.get("text/html", "").count("<tr"):
            text += GAP + TABLE_ROW * rows
        else:
            text += GAP + CODE_LINE * len(data.get("text/plain", "").splitlines())
    return min(pictures, GAP + ALL_PICTURES) + text
