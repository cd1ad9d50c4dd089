"""The code and the machine behind a set of results."""

from __future__ import annotations

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from cgplib.engine import SOURCE_KEY
from cgplib.experiments.fingerprint import fingerprint


def code() -> dict[str, str]:
    """The version, a hash of the core that makes the runs, and one of the whole library."""
    package = Path(__file__).parents[1]
    files = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py")}
    sources = [files[name].read_text("utf-8") for name in sorted(files) if "bundled/" not in name]
    hashes = {"core": SOURCE_KEY[:12], "library": fingerprint(sources)[:12]}
    return {"cgplib": version("cgplib"), **hashes}


def machine() -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")  # Where Linux names the processor.
    text = cpuinfo.read_text("utf-8") if cpuinfo.exists() else ""
    model = re.search(r"model name\s*: (.*)", text)
    packages = ("numba", "numpy", "scipy", "pandas", "matplotlib")
    return {
        **code(),
        "Python": platform.python_version(),
        **{package: version(package) for package in packages},
        "System": f"{platform.system()} {platform.machine()}",
        "Processor": f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores",
    }
