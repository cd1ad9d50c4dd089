"""How recomputed records compare with the committed ones."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from operator import add


@dataclass
class Tally:
    """How many records there are of each kind, against the committed ones."""

    identical: int = 0
    different: int = 0
    new: int = 0
    resumed: int = 0  # Taken from the saved runs of an earlier command, and not computed again.
    where: tuple[str, ...] = ()  # The experiments that differ.

    def __add__(self, other: Tally) -> Tally:
        return Tally(*map(add, astuple(self), astuple(other)))

    def __str__(self) -> str:
        some = ", ".join(self.where[:3]) + f" and {len(self.where) - 3} more" * (
            len(self.where) > 3
        )
        parts = [
            f"{self.identical:,} records identical to the committed ones",
            f"{self.different:,} DIFFERENT (in {some})" if self.different else "none different",
            f"{self.new:,} with none to compare" * bool(self.new),
        ]
        resumed = f"; {self.resumed:,} came from saved runs" * bool(self.resumed)
        return ", ".join(filter(None, parts)) + resumed
