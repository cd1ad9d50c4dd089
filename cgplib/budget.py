"""What several searches may spend between them. The time spent compiling does not count."""

import math
from typing import Self

from numba.core import event

from cgplib.search.clock import Clock

_COMPILING = "numba:compiler_lock"  # held while code is compiled, or loaded from the disk


class Budget:
    """The clock runs inside `with budget:`."""

    def __init__(self, seconds: float | None = None, evaluations: float = math.inf) -> None:
        self._clock = Clock(seconds)
        self.seconds, self.evaluations = seconds or math.inf, evaluations

    def __enter__(self) -> Self:
        self._compiling = event.TimingListener()
        event.register(_COMPILING, self._compiling)
        self._clock.start()
        return self

    def __exit__(self, *_: object) -> None:
        event.unregister(_COMPILING, self._compiling)

    @property
    def seconds_left(self) -> float:
        compiling = self._compiling.duration if self._compiling.done else 0.0
        return self.seconds - (self._clock.elapsed - compiling)
