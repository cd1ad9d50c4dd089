import ast
import html
import re

import nbformat
import pytest

from cgplib.lecturer.kit import write_kit
from cgplib.lecturer.lessons import asks_for_a_prediction, lessons, solutions
from cgplib.lecturer.slides import slides

each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    write_kit(folder)
    return folder


def words(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.read_text("utf-8")))


def statements(notebook):
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return sorted(map(ast.unparse, ast.parse(code).body))


@each_lesson
def test_slides_hold_the_lessons_code_and_no_results(kit, lesson):
    deck = nbformat.read(kit / f"slides/{lesson.name}.ipynb", 4)
    nbformat.validate(deck)
    assert statements(deck) == statements(lesson.notebook)
    assert not any(cell.get("outputs") for cell in deck.cells)


@each_lesson
def test_a_predictions_result_is_on_the_next_slide(lesson):
    cells = slides(lesson).cells
    for place, cell in enumerate(cells):
        if asks_for_a_prediction(cell) and "check(" not in cell.source:
            assert cells[place + 1].metadata.slideshow.slide_type == "slide"


@each_lesson
def test_only_the_second_worksheet_has_answers_and_results(kit, lesson):
    blank, full = (words(kit / f"{kind}/{lesson.name}.html") for kind in ("worksheets", "answers"))
    answers = [solutions()[each.number].code.strip() for each in lesson.exercises]
    results = [
        output.text.splitlines()[0].replace(" You made no prediction.", "")
        for cell in filter(asks_for_a_prediction, lesson.notebook.cells)
        for output in cell.outputs
        if "text" in output
    ]
    assert all(f"Exercise {each.number}" in blank for each in lesson.exercises)
    assert [text for text in answers + results if text in blank or text not in full] == []


def test_a_worksheet_needs_no_other_file(kit):
    for page in kit.glob("*/*.html"):
        assert set(re.findall(r'(?:src|href)="(\w*)', page.read_text("utf-8"))) == {"data"}


def test_no_file_is_overwritten(kit, capsys):
    edited = kit / "slides/rise.css"
    edited.write_text("my own")
    write_kit(kit)
    assert edited.read_text() == "my own"
    assert "Kept 1 that differ" in capsys.readouterr().out
