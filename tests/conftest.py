import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

# One notebook of each kind is rerun every time, and the others with the slow tests.
QUICK_NOTEBOOKS = ("00_start_here", "01_genotype_and_phenotype", "06_parity", "05a_heart")

# A first example may wait for numba to compile, so no deadline or health check can apply.
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=1000)
settings.load_profile("quick")  # pytest --hypothesis-profile thorough searches longer


def installed(*names):
    """The first of these programs on PATH. Without any, a test is skipped; in CI it fails."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {names[0]} on PATH")


@pytest.fixture(scope="session")
def chromium():
    return installed("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def abc():
    return installed("berkeley-abc", "abc")


@pytest.fixture(scope="session")
def pdflatex():
    return installed("pdflatex")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".ipynb" and item.path.stem not in QUICK_NOTEBOOKS:
            item.add_marker("slow")


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("markexpr") == "not slow":
        terminalreporter.line(
            "`pytest -m slow` runs the rest: most notebooks, an installed copy, the browser."
        )
