from cgplib.experiments import saved
from cgplib.experiments.saved import SavedRuns


def test_only_damaged_lines_are_lost(tmp_path):
    runs = SavedRuns(tmp_path, "key")
    for seed in (1, 2, 3):
        runs.add({"seed": seed, "evaluations": seed * 111})
    runs.path.write_bytes(runs.path.read_bytes().replace(b"111", b"112")[:-4])
    runs.add({"seed": 4, "evaluations": 444})
    assert list(runs.read()) == [2, 4]


def test_other_settings_or_other_code_share_nothing(tmp_path, monkeypatch):
    SavedRuns(tmp_path, "key").add({"seed": 1})
    assert SavedRuns(tmp_path, "key").read() == {1: {"seed": 1}}
    assert SavedRuns(tmp_path, "other").read() == {}
    monkeypatch.setattr(saved, "SOURCE_KEY", "edited")
    assert SavedRuns(tmp_path, "key").read() == {}
