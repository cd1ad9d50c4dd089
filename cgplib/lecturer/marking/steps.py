"""Which of a notebook's statements to run, and when to judge each answer.

All that the student wrote is run. The lessons' own statements, with their experiments, widgets
and calls of `check`, are run only if an answer or the student's code uses a name that they set.
"""

import ast
import dis
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import CodeType

from IPython.core.inputtransformer2 import TransformerManager

from cgplib.lecturer.lessons import Lesson
from cgplib.lecturer.marking.handins import HandIn

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
FILLING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault", "fit")


@dataclass(frozen=True)
class Statement:
    cell: int  # counted from 1, prose included
    place: int  # within the cell
    code: str  # without comments, and laid out in one standard way
    sets: frozenset[str]
    uses: frozenset[str]


@dataclass(frozen=True)
class Judgement:
    cell: int | None  # after which it is made; None for the end of the notebook
    number: str


Step = Statement | Judgement


def given_in(lessons: list[Lesson]) -> set[str]:
    """The code of every statement that the lessons come with."""
    return {each.code for lesson in lessons for cell in lesson.code for each in statements(cell)}


def plan(handin: HandIn, given: set[str]) -> tuple[list[Step], list[str]]:
    """The steps, and a note on each cell that is not Python."""
    exercises, written, notes = handin.lesson.exercises, [], []
    for cell, source in enumerate(handin.code, 1):
        try:
            written += statements(source, cell)
        except UNREADABLE as error:
            notes.append(f"Cell {cell} did not run: {type(error).__name__}: {error}.")
    chosen = _needed(written, {name for each in exercises for name in each.names}, given)

    # An answer is judged where it is given, since a later cell may use its name for something
    # else; and if it fails there, again at the end, since a later cell may complete it.
    steps: list[Step] = []
    for cell in sorted({each.cell for each in chosen}):
        here = [each for each in chosen if each.cell == cell]
        names = {name for each in here for name in each.sets}
        steps += [*here, *(Judgement(cell, e.number) for e in exercises if e.names[0] in names)]
    return steps + [Judgement(None, each.number) for each in exercises], notes


def statements(source: str, cell: int = 0) -> list[Statement]:
    found = []
    with warnings.catch_warnings(action="ignore"):  # The marker need not hear of a student's style.
        tree = ast.parse(TransformerManager().transform_cell(source))  # Magics become calls.
        for place, node in enumerate(tree.body):
            code = ast.unparse(node)
            compiled = compile(code, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            sets = {*_names(compiled, "STORE_NAME", "STORE_GLOBAL"), *_filled(node)}
            uses = set(_names(compiled, "LOAD_NAME", "LOAD_GLOBAL"))
            if "get_ipython" in uses:  # A magic, such as %%time, holds its code as text.
                uses |= set(re.findall(r"\w+", source))
            found.append(Statement(cell, place, code, frozenset(sets), frozenset(uses)))
    return found


def _needed(written: list[Statement], answers: set[str], given: set[str]) -> list[Statement]:
    chosen = {each for each in written if each.code not in given}
    while True:
        wanted = answers.union(*(each.uses for each in chosen))
        if not (more := {each for each in written if each.sets & wanted} - chosen):
            return [each for each in written if each in chosen]
        chosen |= more


def _names(code: CodeType, *operations: str) -> Iterator[str]:
    """Read from the bytecode, in which Python has told global names from local ones already."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, *operations)


def _filled(statement: ast.stmt) -> Iterable[str]:
    """The names that it changes in place, as `results[n] = ...` and `errors.append(...)` do."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return []
    changed = [
        node.value
        for node in ast.walk(statement)
        if (isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.Attribute) and node.attr in FILLING_METHODS)
    ]
    return [node.id for each in changed for node in ast.walk(each) if isinstance(node, ast.Name)]
