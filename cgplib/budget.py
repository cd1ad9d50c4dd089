"""What a search may spend. The time that numba takes to compile does not count."""

import math
import time
from typing import Self

from numba.core import event

_COMPILING = "numba:compiler_lock"  # held while code is compiled, or loaded from the disk


class Budget:
    """The clock runs inside `with budget:`."""

    def __init__(self, evaluations: float = math.inf, seconds: float = math.inf) -> None:
        self.evaluations, self.seconds = evaluations, seconds

    def __enter__(self) -> Self:
        self._compiling, self._began = event.TimingListener(), time.perf_counter()
        event.register(_COMPILING, self._compiling)
        return self

    def __exit__(self, *_: object) -> None:
        event.unregister(_COMPILING, self._compiling)

    @property
    def seconds_left(self) -> float:
        compiling = self._compiling.duration if self._compiling.done else 0.0
        return self.seconds - (time.perf_counter() - self._began - compiling)
