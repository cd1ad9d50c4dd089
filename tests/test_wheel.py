import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_an_installed_copy_has_its_notebooks_records_and_data_and_writes_elsewhere(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "work"))
    shutil.copytree(
        ROOT / "cgplib", source / "cgplib", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    shipped = ["docs/solutions.md"]
    shipped += ["figures/walker_miller/runs/06_parity.json", "notebooks/walker_miller/06.ipynb"]
    for name in (*shipped, "figures/walker_miller/figure_08.png", "docs/teaching.md"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).touch()
    (wheel,) = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
        names = archive.namelist()

    assert sorted(n for n in names if "bundled" in n) == [f"cgplib/bundled/{n}" for n in shipped]
    package = {p.relative_to(source).as_posix() for p in (source / "cgplib").rglob("*.*")}
    extension = "cgplib/widgets/server/cgplib_stills.py"  # which the server imports by itself
    assert package - {extension} <= set(names) and "cgplib_stills.py" in names
    assert any(name.endswith("jupyter_server_config.d/cgplib_stills.json") for name in names)
    assert any(name.endswith("cgplib-rise-widgets/static/console.js") for name in names)

    work.mkdir()
    script = "from cgplib.papers import folders; print(folders.home(), folders.workspace())"
    environment = os.environ | {"PYTHONPATH": str(site), "CGPLIB_HOME": ""}
    where = subprocess.check_output([sys.executable, "-c", script], cwd=work, env=environment)
    assert where.decode().strip() == f"{site / 'cgplib/bundled'} {work}"
