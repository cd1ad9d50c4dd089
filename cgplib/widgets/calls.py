"""Settings written as the Python that makes them, for a student to copy."""

from dataclasses import fields, is_dataclass
from typing import Any


def repeat_call(problem: str, representation: Any, **settings: Any) -> str:
    return f"cgp.repeat({problem}, {_written(representation)}, {_arguments(settings)})"


def _arguments(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_written(value)}" for name, value in settings.items())


def _written(value: Any) -> str:
    if not is_dataclass(value):
        return f"{value:_}" if type(value) is int else repr(value)
    first, *others = fields(value)
    given = [first, *(each for each in others if getattr(value, each.name) != each.default)]
    settings = {each.name: getattr(value, each.name) for each in given}
    return f"cgp.{type(value).__name__}({_arguments(settings)})"
