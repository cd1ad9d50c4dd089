"""What the lessons import: exercises that check themselves, and predictions to compare."""

from cgplib.classroom import judges  # noqa: F401 (they register the exercises)
from cgplib.classroom.feedback import (
    Exercise,
    Feedback,
    check,
    exercises,
    judge,
    passed,
    progress,
    reveal,
)

__all__ = ["Exercise", "Feedback", "check", "exercises", "judge", "passed", "progress", "reveal"]
