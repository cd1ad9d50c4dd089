"""The data notebook, with a reader's file named in its first cell."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

NOTEBOOK = Path(__file__).parents[2] / "notebooks/beyond/your_own_data.ipynb"


@pytest.mark.slow
@pytest.mark.parametrize(("target", "classify"), [(None, False), ("kind of soil", True)])
def test_it_runs_on_text_columns_and_missing_cells(tmp_path, monkeypatch, target, classify):
    rng = np.random.default_rng(0)
    rain, soil = rng.uniform(1, 9, 120), rng.choice(["clay", "loam", "sand"], 120)
    table = pd.DataFrame({"farm": [f"farm {k}" for k in range(120)], "kind of soil": soil})
    table["rain (mm)"] = np.where(np.arange(120) % 40, rain, np.nan)
    table["crop"] = rain + 20 * (soil == "loam") - 20 * (soil == "sand") + rng.normal(0, 3, 120)
    table.loc[5, "crop"] = table.loc[6, "kind of soil"] = None
    table.to_csv(file := tmp_path / "farms.csv", index=False)
    monkeypatch.setattr(plt, "show", plt.close)
    names = {}
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
        if "parameters" in cell.metadata.get("tags", []):
            names |= {"file": str(file), "target": target, "folds": 2}
    assert names["classify"] == classify and len(names["X"]) == 119
    assert names["model"].score(names["X_test"], names["y_test"]) > 0.8
