"""A Jupyter server extension: a saved notebook keeps each cgplib widget's picture.

A widget's output also refers to its live model. Once the kernel has gone, JupyterLab would show
"model not found" for that, in place of the picture, so the reference is left out of the file.

This file is installed beside cgplib, not in it, so that the server need not import numba.
"""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def keep_pictures(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") != "notebook":
        return
    for cell in model.get("content", {}).get("cells", []):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data and "".join(data.get("text/plain", "")).startswith("<widget: "):
                data.pop(WIDGET_VIEW, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_pictures)
