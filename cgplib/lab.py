"""`cgplib lab`: JupyterLab on a folder of the notebooks, while the kernels compile behind it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cgplib import checks
from cgplib.classroom.handouts import START, notebooks_in


def lab(
    folder: Path | None = None,
    *,
    browser: bool = True,
    port: int | None = None,
    prepare: bool = False,
) -> None:
    """Serve the notebooks until Ctrl-C. With `prepare`, copy and compile but start no server."""
    if port is not None:
        checks.whole_number("port", port, 1, 65_535)
    folder = notebooks_in(folder)
    if prepare:
        from cgplib.widgets.warm import warm_up

        print("Compiling, which is needed only once.", flush=True)
        warm_up()
        print("Ready.")
        return

    from jupyterlab.labapp import LabApp

    options = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{START}",
        "--LabApp.news_url=None",  # A classroom may have no network.
        *([] if browser else ["--no-browser"]),
        *([] if port is None else [f"--port={port}"]),
    ]
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # The kernel must be the Python that has cgplib.
    with warming():
        LabApp.launch_instance(options)


@contextmanager
def warming() -> Iterator[subprocess.Popen]:
    """Compile in another process, which holds up no request to the server.

    It watches this one, and so ends with it even after a kill. Ctrl-C is for the server alone.
    """
    command = [sys.executable, "-P", "-m", "cgplib.widgets.warm", str(os.getpid())]
    apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows has no sessions
    with subprocess.Popen(command, start_new_session=True, creationflags=apart) as process:
        try:
            yield process
        finally:
            process.kill()
