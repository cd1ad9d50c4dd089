"""What marking found: a table for the lecturer, and a page for each student."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from cgplib.classroom import Feedback
from cgplib.classroom.feedback import EXERCISES
from cgplib.lecturer.lessons import Lesson
from cgplib.lecturer.pages import page
from cgplib.papers.tables import Table

WORST_TO_BEST = ("not tried", "not yet", "correct")


@dataclass
class Attempt:
    """What came of running one notebook."""

    file: str
    lesson: Lesson
    notes: list[str]
    feedback: list[Feedback] = field(default_factory=list)

    @property
    def passed(self) -> set[str]:
        return {each.number for each in self.feedback if each.passed}

    @property
    def is_perfect(self) -> bool:
        return len(self.passed) == len(self.lesson.exercises)

    def note(self, text: str) -> None:
        if text not in self.notes:  # A new worker meets the old one's errors again.
            self.notes.append(text)


@dataclass(frozen=True)
class Student:
    name: str
    lessons: Sequence[Lesson]  # those that were set
    attempts: list[Attempt]
    notes: list[str]

    def attempts_at(self, lesson: Lesson) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.lesson.number == lesson.number]

    def feedback(self, number: str) -> Feedback:
        """On the best answer. The checks are no secret, so a second try gains nothing unfairly."""
        given = [f for attempt in self.attempts for f in attempt.feedback if f.number == number]
        best = max(given, key=lambda each: WORST_TO_BEST.index(each.status), default=None)
        if best is None or best.status == "not tried":
            answer, hint = EXERCISES[number].names[0], EXERCISES[number].hint
            return Feedback(number, "not tried", f"No answer was found in `{answer}`.", hint)
        return best

    @property
    def marks(self) -> dict[str, int]:
        numbers = [each.number for lesson in self.lessons for each in lesson.exercises]
        return {number: int(self.feedback(number).passed) for number in numbers}

    @property
    def total(self) -> int:
        return sum(self.marks.values())

    def page(self) -> bytes:
        title = f"Feedback for {self.name}"
        return page("feedback", title=title, student=self, lessons=self.lessons)


def table(students: Sequence[Student]) -> str:
    rows = [{"student": each.name, **each.marks, "total": each.total} for each in students]
    return Table(pd.DataFrame(rows), "Marks").csv()
