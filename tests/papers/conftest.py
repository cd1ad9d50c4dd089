import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

PARAMETERS = """\
runs = 4
seed = 1
nodes = 30
recompute = False
quick = False
jobs = None
out = None"""
STUDY = """\
import cgplib as cgp
from cgplib.papers import Study, claims

study = Study({!r}, globals())"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty checkout."""
    monkeypatch.setenv("CGPLIB_HOME", str(tmp_path))
    monkeypatch.delenv("CGPLIB_RUN_CACHE", raising=False)
    return tmp_path


@pytest.fixture
def notebook(home):
    """Writes a paper notebook with the given cells."""

    def write(section, *cells):
        parameters = new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})
        code = [new_code_cell(source) for source in (STUDY.format(section), *cells)]
        path = home / "notebooks" / f"{section}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=[parameters, *code]), path)
        return path

    return write
