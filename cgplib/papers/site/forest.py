"""Where a claim's effects and their intervals fall in a forest plot.

Claims have different units. So every effect is drawn in units of the smallest one that matters:
0 is no effect, 1 is that smallest effect, and the claimed side is always to the right.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

LEFT, RIGHT = -4, 8  # The ends of the axis. Whatever lies beyond gets an arrow.


@dataclass(frozen=True)
class Mark:
    """One effect. Each place is a percentage of the plot's width."""

    low: float
    high: float
    estimate: float | None  # None if it is unknown or off the axis, and likewise `published`.
    published: float | None
    runs_off_left: bool
    runs_off_right: bool


def place(units: float) -> float:
    """Rounded, since the last digits of a logarithm differ between machines."""
    return round(100 * (min(max(units, LEFT), RIGHT) - LEFT) / (RIGHT - LEFT), 1)


def mark(part: dict[str, Any]) -> Mark | None:
    """None if the part has no threshold by which to measure it."""
    null, matters = _scaled(part, "null"), _scaled(part, "matters")
    if not math.isfinite(matters - null) or matters == null:
        return None

    def units(name: str, if_unknown: float = math.nan) -> float:
        value = _scaled(part, name)
        return ((if_unknown if math.isnan(value) else value) - null) / (matters - null)

    def point(name: str) -> float | None:
        return place(units(name)) if LEFT <= units(name) <= RIGHT else None

    low, high = sorted([units("low", -math.inf), units("high", math.inf)])
    estimate, published = point("estimate"), point("published")
    return Mark(place(low), place(high), estimate, published, low < LEFT, high > RIGHT)


def _scaled(part: dict[str, Any], name: str) -> float:
    value = part.get(name)
    if value is None:
        return math.nan
    if part.get("scale") != "log":
        return value
    return -math.inf if value <= 0 else math.log(value)
