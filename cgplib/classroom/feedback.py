"""Checking an answer. No answer, however wrong, stops a lesson from running on."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import islice
from numbers import Real
from typing import Any

from cgplib import checks

LOOKS = {  # A sign and a colour.
    "correct": ("✓", "#009E73"),
    "not yet": ("✗", "#D55E00"),
    "not tried": ("✎", "#767676"),
}
_latest: dict[str, str] = {}  # The status of each exercise in this kernel.


class Wrong(Exception):
    """Says what is amiss with an answer."""


class Untried(Exception):
    """The answer is still the `...` that the lesson came with."""


@dataclass(frozen=True)
class Exercise:
    number: str  # such as "2.4"
    names: tuple[str, ...]  # the notebook's variables: the answer, then any settings that it uses
    hint: str
    example: Callable[[], tuple]  # the rest of what the question is about
    test: Callable[..., str]  # takes all those, and raises Wrong or says what the answer shows

    @property
    def lesson(self) -> int:
        return int(self.number.partition(".")[0])


EXERCISES: dict[str, Exercise] = {}


@dataclass(frozen=True, repr=False)
class Feedback:
    number: str
    status: str  # one of LOOKS
    message: str
    hint: str

    @property
    def passed(self) -> bool:
        return self.status == "correct"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{LOOKS[self.status][0]} Exercise {self.number}: {self.status}. {self.message}"

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {LOOKS[self.status][1]}; padding: 0.4em 0.8em"
        hint = f"<details><summary>Show a hint</summary>{escape(self.hint)}</details>"
        return f'<div style="{style}">{escape(repr(self))}{"" if self else hint}</div>'


def exercise(number: str, *names: str, hint: str, example: Callable[[], tuple] = tuple) -> Callable:
    """`example` makes the lesson's example again, so that no mark rests on a student's copy."""

    def register(test: Callable[..., str]) -> Callable[..., str]:
        EXERCISES[number] = Exercise(number, names, hint, example, test)
        return test

    return register


def exercises() -> list[Exercise]:
    """Every exercise, in the order of the lessons."""
    return [EXERCISES[number] for number in sorted(EXERCISES)]


def check(number: str, answer: Any, *subject: Any) -> Feedback:
    """Judge the answer to an exercise such as "1.2". `subject` is what the question was about."""
    checks.one_of("exercise", number, EXERCISES)
    task = EXERCISES[number]
    feedback = _feedback(task, answer, *(subject or task.example()))
    _latest[number] = feedback.status
    return feedback


def judge(number: str, variables: Mapping[str, Any]) -> Feedback:
    """For a marker: judge the answer among a notebook's variables, on the library's own example."""
    checks.one_of("exercise", number, EXERCISES)
    task = EXERCISES[number]
    if missing := [name for name in task.names if name not in variables]:
        return Feedback(number, "not tried", f"Nothing is named {missing[0]}.", task.hint)
    return _feedback(task, *(variables[name] for name in task.names), *task.example())


@lru_cache
def _kept(items: Iterator) -> list:
    """A zip or a generator gives its items once, but may be judged again. It may also never end."""
    return list(islice(items, 10_000))


def _feedback(task: Exercise, answer: Any, *subject: Any) -> Feedback:
    try:
        if answer is ...:
            raise Untried
        if isinstance(answer, Iterator) and isinstance(answer, Hashable):
            answer = _kept(answer)
        status, message = "correct", task.test(answer, *subject)
    except Untried:
        status, message = "not tried", "Replace the ... and run the cell again."
    except Wrong as wrong:
        status, message = "not yet", str(wrong)
    except Exception as error:
        status, message = "not yet", f"That answer cannot be used: {error}."
    return Feedback(task.number, status, message, task.hint)


def passed(*numbers: str) -> bool:
    """Whether each of these exercises was correct when it was last checked."""
    return all(_latest.get(number) == "correct" for number in numbers)


def progress(lesson: int) -> None:
    """Print how the exercises of a lesson stand."""
    numbers = [task.number for task in exercises() if task.lesson == lesson]
    marks = "   ".join(f"{n} {LOOKS[_latest.get(n, 'not tried')][0]}" for n in numbers)
    print(f"{sum(map(passed, numbers))} of {len(numbers)} exercises done:   {marks}")


def reveal(prediction: Any, result: Any, what: str) -> None:
    """Print a measured result beside what the student predicted. No prediction is wrong."""
    shown = result
    if isinstance(result, Real):
        shown = format(result, ",.0f" if abs(float(result)) >= 100 else ".3g")
    predicted = "You made no prediction." if prediction is ... else f"You predicted {prediction}."
    print(f"{what}: {shown}. {predicted}")


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)
