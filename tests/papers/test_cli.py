import io
import sys
from importlib.metadata import version

import pytest

from cgplib import cli
from cgplib.engine import SOURCE_KEY


@pytest.fixture(autouse=True)
def leave_signals_alone(monkeypatch):
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)


def test_the_version_names_the_code(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["cgplib", "--version"])
    with pytest.raises(SystemExit) as exit:
        cli.main()
    assert not exit.value.code
    assert f"cgplib {version('cgplib')}, core {SOURCE_KEY[:12]}," in capsys.readouterr().out


def test_a_narrow_console_loses_no_output(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(cli, "app", lambda **_: print("θ ≥ 1", end=""))
    with pytest.raises(SystemExit) as exit:
        cli.main()
    assert not exit.value.code and console.buffer.getvalue() == rb"\u03b8 \u2265 1"
