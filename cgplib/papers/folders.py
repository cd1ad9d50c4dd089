"""Where notebooks, committed results and saved runs live."""

from __future__ import annotations

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = PACKAGE / "bundled"  # The wheel's copy of notebooks/ and figures/.
DECLARATION = "study.toml"


def home() -> Path:
    """The folder with the library's notebooks/ and figures/: the checkout or the installed copy."""
    if chosen := os.environ.get("CGPLIB_HOME"):
        return Path(chosen).resolve()
    return BUNDLED if BUNDLED.is_dir() else PACKAGE.parent


def project(section: str = "") -> Path:
    """The study that we are in, or else `home`. So too for a `section` that only `home` has."""
    here, notebook = Path.cwd(), f"notebooks/{section}.ipynb"
    for folder in (here, *here.parents):
        if os.path.isfile(folder / DECLARATION):
            borrowed = (home() / notebook).is_file() and not (folder / notebook).is_file()
            return home() if borrowed else folder
    return home()


def notebooks(section: str = "") -> Path:
    return project(section) / "notebooks"


def committed(section: str = "") -> Path:
    return project(section) / "figures"


def updatable(folder: Path) -> bool:
    """Whether the notebooks and results there are the user's to update."""
    return folder != BUNDLED and os.access(folder, os.W_OK)


def in_checkout() -> bool:
    return updatable(home())


def workspace() -> Path:
    """Where figures/ and results/ go unless the user names a folder."""
    return project() if updatable(project()) else Path.cwd()


def cache() -> Path:
    """Saved runs and work in progress. A project has its own, so a fresh clone recomputes."""
    from platformdirs import user_cache_path

    if chosen := os.environ.get("CGPLIB_RUN_CACHE"):
        return Path(chosen).resolve()
    return project() / ".run_cache" if updatable(project()) else user_cache_path("cgplib") / "runs"
