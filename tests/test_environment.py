import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_conda_and_pip_install_the_same_packages():
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    project = pyproject["project"]
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    python, *conda = conda

    assert python.startswith("python" + project["requires-python"])
    assert {*conda, *pip["pip"]} - {"-e ."} == {
        *project["dependencies"],
        *project["optional-dependencies"]["dask"],
        *pyproject["dependency-groups"]["dev"],
    }
    assert "-e ." in pip["pip"]
