"""A figure as bytes, and a hash of what it shows.

The bytes vary with matplotlib's version, the fonts and the CPU. The hash does not, so it can tell
whether a stored picture is still the right one.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from cgplib.experiments.fingerprint import fingerprint
from cgplib.papers.results import Results

EARLIER = ".earlier"  # a file in which `reproduce` names the folder whose pictures and times stay
UNPACKED = {"compress_level": 0}


def rendered(figure: Any, kind: str, dpi: int) -> bytes:
    drawn, small = io.BytesIO(), io.BytesIO()
    options = {"metadata": {"CreationDate": None}} if kind == "pdf" else {"pil_kwargs": UNPACKED}
    figure.savefig(drawn, format=kind, dpi=dpi, bbox_inches="tight", **options)
    if kind == "pdf":
        return drawn.getvalue()
    # 256 colours look the same, in a third of the bytes.
    picture = Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(small, "png", dpi=(dpi, dpi))
    return small.getvalue()


def earlier_folder(out: Path | None) -> Path | None:
    return Path((out / EARLIER).read_text("utf-8")) if out and (out / EARLIER).is_file() else None


def earlier(out: Path, section: str, stem: str, key: str) -> dict[str, bytes]:
    """The stored files of a figure that showed the same, by kind, if all are still there."""
    if not (folder := earlier_folder(out)):
        return {}
    exhibit = (Results.read(folder, section) or Results(section)).exhibits.get(f"{stem} figure", {})
    paths = [folder / name for name in exhibit.get("files", [])]
    if exhibit.get("data") != key or not all(path.is_file() for path in paths):
        return {}
    return {path.suffix[1:]: path.read_bytes() for path in paths}


def data_key(figure: Any) -> str:
    """Call it before the figure is drawn, which moves things to fit the fonts."""
    parts = (part if isinstance(part, str) else _rounded(part) for part in _shown(figure))
    return fingerprint(list(parts))


def _shown(figure: Any) -> Iterator[Any]:
    from matplotlib.colors import to_rgba

    yield figure.get_size_inches()
    yield from (text.get_text() for text in figure.texts)
    for legend in filter(None, [*figure.legends, *(ax.get_legend() for ax in figure.axes)]):
        yield from (text.get_text() for text in legend.get_texts())
    for ax in figure.axes:
        yield from (ax.get_title(), ax.get_xlabel(), ax.get_ylabel())
        yield from (ax.get_xscale(), ax.get_yscale())
        yield () if ax.get_autoscalex_on() else ax.get_xlim()
        yield () if ax.get_autoscaley_on() else ax.get_ylim()
        yield from _named_ticks(ax)
        for line in ax.lines:
            yield from (line.get_xydata(), to_rgba(line.get_color()), str(line.get_marker()))
        for patch in ax.patches:
            yield patch.get_patch_transform().transform(patch.get_path().vertices)
            yield patch.get_facecolor()
        for text in ax.texts:
            yield from (text.get_text(), text.get_unitless_position())
        for each in (*ax.images, *ax.collections):
            yield () if each.get_array() is None else each.get_array()
        for each in ax.collections if ax.name != "3d" else ():  # 3D ones are not projected yet.
            yield from (each.get_offsets(), *(path.vertices for path in each.get_paths()))


def _named_ticks(ax: Any) -> Iterator[str]:
    """Tick labels that hold words. Numbered ones follow from the data and the room."""
    for axis in (ax.xaxis, ax.yaxis):
        if type(axis.get_major_locator()).__name__ in ("FixedLocator", "StrCategoryLocator"):
            labels = axis.get_major_formatter().format_ticks(axis.get_majorticklocs())
            yield from (label for label in labels if label[:1].isalpha())


def _rounded(numbers: Any) -> str:
    """Without the last digits, in which libraries and CPUs differ."""
    flat: Any = np.ma.filled(np.ma.asarray(numbers, float), np.nan).ravel().tolist()
    return " ".join(f"{round(number, 9) + 0:.7g}" for number in flat)
