"""The library's own code in a notebook, read afresh so that it is the code that runs."""

import inspect
import textwrap
from typing import Any


class Source(str):
    """Text that a notebook highlights, in the colours of its own theme."""

    def _repr_markdown_(self) -> str:
        return f"````python\n{self}\n````"

    def __repr__(self) -> str:
        return str(self)


def source(*functions: Any) -> Source:
    """The source of these functions or classes, compiled or not, under their files' names."""
    parts, last = [], None
    for function in functions:
        plain = getattr(function, "py_func", function)
        text = textwrap.dedent(inspect.getsource(plain)).rstrip()
        module = inspect.getmodule(plain)
        if module and module is not last and module.__name__ != "__main__":
            path = module.__name__.replace(".", "/") + "/__init__" * hasattr(module, "__path__")
            text = f"# {path}.py\n{text}"
        parts.append(text)
        last = module
    return Source("\n\n\n".join(parts))
