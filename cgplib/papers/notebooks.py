"""Executing one notebook with papermill, and leaving it fit to commit."""

from __future__ import annotations

import logging
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager

from cgplib.papers import folders
from cgplib.papers.parameters import DEFAULTS, declared
from cgplib.papers.presenting import STATUS

STUDY = re.compile(r"""^[^#\n]*\bStudy\(\s*["']([^"']*)["']\s*[,)]""", re.MULTILINE)
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
PROGRESS_BAR = re.compile(r"\[\d+:\d\d(<[\d:?]+)?, +[\d.?]+ ?[\w ]+/\w+[],]")  # As tqdm prints it.


class NotebookError(RuntimeError):
    """A notebook did not run to its end."""


@dataclass(frozen=True)
class Notebook:
    section: str
    path: Path
    source: bytes  # As it was when the command began; the user may edit the file meanwhile.
    parameters: dict[str, Any]
    studies: list[str]  # The names that it gives to `Study`.

    @classmethod
    def read(cls, path: Path) -> Notebook:
        section, source = f"{path.parent.name}/{path.stem}", path.read_bytes()
        try:
            cells = nbformat.reads(source.decode(), as_version=4).cells
            code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
            return cls(section, path, source, declared(source), STUDY.findall(code))
        except (ValueError, KeyError, SyntaxError, nbformat.ValidationError) as error:
            raise ValueError(f"cannot read the notebook {section}: {error}") from None


class Kernels:
    """Starts kernels of this very Python, and can end them all from another thread."""

    def __init__(self) -> None:
        started: list[AsyncKernelManager] = []

        class Manager(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                # With no folders to search, a "python3" of another environment cannot be chosen.
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
                started.append(self)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                quiet = {"TQDM_DISABLE": "1", "MPLBACKEND": "inline"}
                options["extra_arguments"] += ["--IPKernelApp.log_level=ERROR"]
                await super().start_kernel(**options, env=os.environ | quiet)

        self._started, self._manager = started, Manager

    def kill(self) -> None:
        for manager in self._started:
            if process := getattr(manager.provisioner, "process", None):
                process.kill()

    def execute(self, notebook: Notebook, parameters: dict[str, Any]) -> tuple[str, list[str]]:
        """The notebook with fresh outputs, and the warnings that it printed."""
        import papermill
        from nbclient.exceptions import DeadKernelError

        logging.getLogger("papermill").setLevel(logging.CRITICAL)
        clean, working = (nbformat.reads(notebook.source.decode(), as_version=4) for _ in range(2))
        for each in (clean, working):
            each.cells = [cell for cell in each.cells if not _tagged(cell, "injected-parameters")]
        taken = notebook.parameters | (DEFAULTS if notebook.studies else {})
        try:
            executed = papermill.execute_notebook(
                working,
                None,
                {name: value for name, value in parameters.items() if name in taken},
                kernel_name="python3",
                language="python",
                progress_bar=False,
                kernel_manager_class=self._manager,
                shutdown_kernel="immediate",
                coalesce_streams=True,
                resources={"metadata": {"path": str(notebook.path.parent)}},
            )
        except papermill.PapermillExecutionError as error:
            line = next((line for line in error.source.splitlines() if line.strip()), "")
            raise NotebookError(f"{error.ename}: {error.evalue} (in the cell `{line}`)") from None
        except DeadKernelError:
            raise NotebookError("its kernel died") from None
        _check_widgets(executed)
        cells = [cell for cell in executed.cells if not _tagged(cell, "injected-parameters")]
        warnings = _take_outputs(clean, cells)
        return nbformat.writes(clean) + "\n", warnings


def for_the_checkout(notebook: Notebook, executed: str) -> tuple[str, bool]:
    """The executed notebook without its timings, and whether it says anything new.

    Pictures are not compared, as their bytes vary between machines.
    """
    old, new = (nbformat.reads(text, as_version=4) for text in (notebook.source.decode(), executed))
    for cell in new.cells:
        if _tagged(cell, "timing"):
            cell.outputs = []
    return nbformat.writes(new) + "\n", list(map(_says, old.cells)) != list(map(_says, new.cells))


def _says(cell: Any) -> Any:
    outputs = cell.get("outputs", [])
    if _tagged(cell, "nbval-ignore-output"):  # Its author says that it varies.
        return cell.execution_count, bool(outputs)
    data = [output.get("data", {"text/plain": output.get("text")}) for output in outputs]
    return cell.get("execution_count"), [
        (d.get("text/plain"), d.get("text/markdown")) for d in data
    ]


def _tagged(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _check_widgets(executed: Any) -> None:
    """An exception in a widget's callback ends up inside the widget, where papermill misses it."""
    for state in executed.metadata.get("widgets", {}).values():
        for widget in state["state"].values():
            for output in widget["state"].get("outputs", []):
                if output.get("output_type") == "error":
                    raise NotebookError(f"{output['ename']}: {output['evalue']} (in a widget)")


def _take_outputs(clean: Any, cells: list[Any]) -> list[str]:
    """Give the source notebook the executed cells' outputs, and nothing else of theirs."""
    warnings = []
    code = [pair for pair in zip(clean.cells, cells, strict=True) if pair[0].cell_type == "code"]
    for count, (cell, executed) in enumerate(code, 1):
        cell.execution_count, cell.outputs = count, []
        for timing in ("execution", "papermill"):
            cell.metadata.pop(timing, None)
        for output in executed.outputs:
            data = output.get("data", {})
            is_widget = data.pop(WIDGET_VIEW, None)  # Dead without its kernel.
            if output.get("name") == "stderr":
                warnings += [] if PROGRESS_BAR.search(output.text) else [output.text.strip()]
            elif not (is_widget and PROGRESS_BAR.search(data.get("text/plain", ""))):
                cell.outputs.append(output)
            if "execution_count" in output:
                output.execution_count = count
            # The status line says "computed" now, and will say "read" when nbval runs the cell.
            if output.get("metadata") == STATUS and not _tagged(cell, "nbval-ignore-output"):
                cell.metadata.setdefault("tags", []).append("nbval-ignore-output")
        cell.outputs = [_without_paths(output) for output in cell.outputs]
    for stale in ("papermill", "widgets"):
        clean.metadata.pop(stale, None)
    return warnings


def _without_paths(value: Any) -> Any:
    """An output with this machine's folders cut from its text."""
    if isinstance(value, dict):
        return nbformat.from_dict({key: _without_paths(item) for key, item in value.items()})
    if isinstance(value, str):
        for folder in (folders.cache(), folders.project(), folders.home(), Path(sys.prefix)):
            # Only at the start of a path: a folder such as /usr may occur inside base64.
            value = re.sub(rf"(?<![\w+/]){re.escape(str(folder) + os.sep)}", "", value)
    return value
