"""`cgplib lab`: JupyterLab on a folder of the notebooks, while the kernels compile behind it."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cgplib import checks
from cgplib.classroom.handouts import START, notebooks_in

JUPYTER_SETTINGS = ("jupyter_config", "jupyter_server_config", "jupyter_lab_config")


def folder_and_options(words: Sequence[str]) -> tuple[Path | None, list[str]]:
    """Tell the folder from Jupyter's options. Only Jupyter knows which of those take a value."""
    from jupyter_server.serverapp import ServerApp
    from jupyterlab.labapp import LabApp

    server = ServerApp()
    flags, named = {*server.flags, *LabApp.flags}, {*server.aliases, *LabApp.aliases}
    folders, options, remaining = [], [], iter(words)
    for word in remaining:
        name, equals, _ = word.lstrip("-").partition("=")
        if not word.startswith("-"):
            folders.append(word)
        elif name not in flags | named and "." not in name:  # Jupyter would only warn.
            raise ValueError(f"neither cgplib lab nor Jupyter has the option {word}")
        elif equals or name in flags:
            options.append(word)
        elif (value := next(remaining, None)) is None:
            raise ValueError(f"{word} needs a value")
        else:
            options.append(f"{word}={value}")
    if len(folders) > 1:
        raise ValueError(f"give one folder, not {' and '.join(folders)}")
    return Path(folders[0]) if folders else None, options


def lab(
    folder: Path | None = None,
    options: Sequence[str] = (),
    *,
    browser: bool = True,
    port: int | None = None,
    prepare: bool = False,
) -> None:
    """Serve the notebooks until Ctrl-C. With `prepare`, copy and compile but start no server.

    `options` are Jupyter's, each as `--flag` or `--name=value`.
    """
    if port is not None:
        checks.whole_number("port", port, 1, 65_535)
    if not prepare and _refused_as_root(options):
        raise PermissionError("Jupyter starts as root only if asked to: add --allow-root")
    folder = notebooks_in(folder)
    if prepare:
        from cgplib.widgets.warm import warm_up

        print("Compiling, which is needed only once.", flush=True)
        warm_up()
        print("Ready.")
        return

    from jupyterlab.labapp import LabApp

    ours = [
        f"--ServerApp.root_dir={folder}",
        *([f"--LabApp.default_url=/lab/tree/{START}"] if (folder / START).is_file() else []),
        "--LabApp.news_url=None",  # A classroom may have no network.
        *([] if browser else ["--no-browser"]),
        *([] if port is None else [f"--port={port}"]),
    ]
    # Jupyter refuses an option that is given twice, so the user's takes the place of ours.
    by_name = {option.partition("=")[0]: option for option in (*ours, *options)}
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # The kernel must be the Python that has cgplib.
    with warming():
        LabApp.launch_instance(list(by_name.values()))


def _refused_as_root(options: Sequence[str]) -> bool:
    """Jupyter says so too, but only after a page of other messages."""
    from jupyter_core.paths import jupyter_config_path
    from traitlets.config import Application

    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return False
    if any(
        each.startswith(("--allow-root", "--ServerApp.allow_root", "--config")) for each in options
    ):
        return False
    settings = Application()
    for name in JUPYTER_SETTINGS:
        settings.load_config_file(name, jupyter_config_path())
    return not settings.config.ServerApp.get("allow_root")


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
