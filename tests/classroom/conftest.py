import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook


@pytest.fixture
def originals(tmp_path, monkeypatch):
    """The notebooks folder of a small checkout."""
    monkeypatch.setenv("CGPLIB_HOME", str(tmp_path / "home"))
    folder = tmp_path.resolve() / "home/notebooks"
    for name, source in {
        "00_start_here.ipynb": "6 * 7",
        "classroom/lesson.ipynb": "1 / 0",
        "classroom/.ipynb_checkpoints/lesson-checkpoint.ipynb": "",
        "walker_miller/parity.ipynb": "study = Study('parity')",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=[new_code_cell(source)]), folder / name)
    return folder


@pytest.fixture(scope="session")
def solutions():
    """The code of each worked solution, by the number of its exercise."""
    page = (Path(__file__).parents[2] / "docs/solutions.md").read_text("utf-8")
    return dict(re.findall(r"^### (\d\.\d) .*?```python\n(.*?)```", page, re.MULTILINE | re.DOTALL))
