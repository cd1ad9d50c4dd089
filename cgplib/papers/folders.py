"""Where notebooks, committed results and saved runs live."""

from __future__ import annotations

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_BUNDLED = _PACKAGE / "bundled"  # The wheel's copy of notebooks/ and figures/.


def home() -> Path:
    """The folder that holds notebooks/ and figures/: the checkout, or the installed copy."""
    if chosen := os.environ.get("CGPLIB_HOME"):
        return Path(chosen).resolve()
    return _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parent


def committed() -> Path:
    return home() / "figures"


def in_checkout() -> bool:
    """Whether the notebooks and results are the user's to update."""
    return home() != _BUNDLED and os.access(home(), os.W_OK)


def workspace() -> Path:
    """Where figures/ and results/ go unless the user names a folder."""
    return home() if in_checkout() else Path.cwd()


def cache() -> Path:
    """Saved runs and work in progress. A checkout has its own, so a fresh clone recomputes."""
    from platformdirs import user_cache_path

    if chosen := os.environ.get("CGPLIB_RUN_CACHE"):
        return Path(chosen).resolve()
    return home() / ".run_cache" if in_checkout() else user_cache_path("cgplib") / "runs"
