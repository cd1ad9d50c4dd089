from types import SimpleNamespace

import pytest

from cgplib.experiments import timing


def test_the_cost_is_cpu_time_over_evaluations(monkeypatch):
    run = SimpleNamespace(seconds=0.01, evaluations=5000)
    monkeypatch.setattr(timing, "evolve", lambda *_, **__: run)
    assert timing.microseconds(None, None) == pytest.approx(2)
