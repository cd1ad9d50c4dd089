"""Checks on settings, each with a one-line error that names the cause."""

from collections.abc import Iterable
from datetime import datetime
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

_TIME = datetime | np.datetime64 | np.timedelta64


def whole_number(name: str, value: Any, least: int, most: float = np.inf) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limits = f"of at least {least:,}" if most == np.inf else f"from {least:,} to {most:,}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}")


def plain_integers(settings: Any) -> None:
    """Turn NumPy's integers into Python's: a size worked out from a narrow one would overflow."""
    for name, value in vars(settings).items():
        if isinstance(value, np.integer):
            object.__setattr__(settings, name, int(value))


def probability(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}")


def number(name: str, value: Any, least: float = -np.inf) -> None:
    if not isinstance(value, Real) or not float(value) >= least:
        limit = f" of at least {least:g}" if least > -np.inf else ""
        raise ValueError(f"{name} must be a number{limit}, not {value!r}")


def one_of(what: str, value: Any, choices: Iterable[str]) -> None:
    choices = list(choices)
    if value not in choices:
        close = get_close_matches(str(value), choices, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
        raise ValueError(f"unknown {what} {value!r}; {hint}")


def complete(name: str, values: Any) -> np.ndarray:
    """As an array, refusing the blanks that NumPy would turn into numbers: masked cells and NaT."""
    rows = values if isinstance(values, list | tuple) else [values]
    if any(np.ma.is_masked(row) for row in rows if isinstance(row, np.ndarray)):
        raise ValueError(f"{name} has missing values (masked cells)")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be a table of numbers: {error}") from None
    times = [x for x in array.flat if isinstance(x, _TIME)] if array.dtype == object else []
    if any(x != x for x in times) or (array.dtype.kind in "mM" and np.isnat(array).any()):
        raise ValueError(f"{name} has missing values (NaT)")
    return array


def table(name: str, values: Any, dtype: type | None = np.float64) -> np.ndarray:
    """`values` as (rows, columns) finite numbers; a flat list is one column."""
    array = complete(name, values)
    try:
        if array.dtype.kind == "c":
            raise TypeError("it holds complex ones")
        array = np.asarray(values if array.dtype == object else array, dtype)  # pandas knows more
        array = array if array.dtype.kind in "biuf" else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of numbers: {error}") from None
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be (rows, columns), not of shape {array.shape}")
    array = array[:, None] if array.ndim == 1 else array
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        found = "NaN" if np.isnan(array[row, column]) else "infinity"
        raise ValueError(f"{name} holds {found} at row {row}, column {column}")
    return array


def bits(name: str, values: Any) -> np.ndarray:
    array = table(name, values, dtype=None)
    if array.dtype != bool and (wrong := (array != 0) & (array != 1)).any():
        raise ValueError(f"{name} must hold only 0 and 1, not {array[wrong][0]}")
    return array.astype(bool)


def same_rows(**tables: np.ndarray) -> None:
    (first, a), (second, b) = tables.items()
    if len(a) != len(b):
        raise ValueError(f"{first} has {len(a):,} rows but {second} has {len(b):,}")
    for name, array in tables.items():
        if not array.size:
            raise ValueError(f"{name} is empty")


def seal(owner: Any, name: str, dtype: type, *shape: int | None) -> np.ndarray:
    """Check an array that kernels will trust, and make it read-only. None stands for any length."""
    array = getattr(owner, name)
    if not (
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(wanted in (None, got) for wanted, got in zip(shape, array.shape, strict=True))
    ):
        wanted = f"{np.dtype(dtype)} with shape {shape}".replace("None", "any")
        raise ValueError(f"{name} must be an array of {wanted}")
    if not len(array) or (array.dtype.kind == "f" and not np.isfinite(array).all()):
        raise ValueError(f"{name} is empty, or holds NaN or infinity")
    array.flags.writeable = False
    return array
