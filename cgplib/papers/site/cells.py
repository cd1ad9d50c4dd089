"""A notebook's cells and outputs as the blocks of its page."""

from __future__ import annotations

import base64
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from PIL import Image

from cgplib.experiments.fingerprint import fingerprint
from cgplib.papers import folders
from cgplib.papers.site import prose
from cgplib.papers.site.chapters import Chapter, joined

PICTURES = "notebooks/pictures"
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # Meant for a terminal.

Block = dict[str, Any]  # Its "kind" tells the template how to show the rest.


@dataclass
class Cells:
    chapter: Chapter
    others: list[Chapter]
    folder: Path
    pictures: dict[str, bytes] = field(default_factory=dict)  # The files that the blocks need.

    def blocks(self) -> Iterator[Block]:
        for cell in self.chapter.notebook:
            source, outputs = joined(cell["source"]), cell.get("outputs", [])
            if cell["cell_type"] == "markdown":
                yield {"kind": "prose", "html": prose.markdown(source, self._relinked)}
            elif cell["cell_type"] == "code" and source.strip():
                yield {"kind": "code", "html": prose.python(source)}
                for output in outputs:
                    yield from self._output(output)
                if not outputs and "timing" in cell["metadata"].get("tags", []):
                    yield {"kind": "note", "text": "Timings vary: run this cell to see yours."}

    def _output(self, output: dict[str, Any]) -> Iterator[Block]:
        """The richest form of it that a page can show."""
        data = output.get("data", {})
        error = "{ename}: {evalue}".format_map(output) if "ename" in output else ""
        text = COLOUR_CODE.sub("", joined(data.get("text/plain") or output.get("text") or error))
        widget = re.fullmatch(r"<widget: (.*)>", text)
        if widget:
            yield {"kind": "note", "text": f"This widget needs Jupyter: {widget[1]}."}
        if "image/png" in data:
            yield self._exhibit(text) or self._picture(joined(data["image/png"]), text)
        elif "image/svg+xml" in data:
            yield self._stored(joined(data["image/svg+xml"]).encode(), "svg", text)
        elif "text/html" in data:
            yield {"kind": "output", "html": joined(data["text/html"])}
        elif rich := data.get("text/markdown") or data.get("text/latex"):
            yield {"kind": "prose", "html": prose.markdown(joined(rich), self._relinked)}
        elif text and not widget:
            yield {"kind": "text", "text": text.rstrip()}

    def _exhibit(self, text: str) -> Block | None:
        """A figure that is among the results already. `Study.figure` leaves its name as text."""
        for exhibit in self.chapter.exhibits if self.chapter.is_of_this_run else []:
            file = exhibit.files[0]
            is_named = text == (exhibit.title or Path(file).stem)
            if is_named and not exhibit.html and (self.folder / file).is_file():
                return {"kind": "figure", "exhibit": exhibit}
        return None

    def _picture(self, encoded: str, text: str) -> Block:
        # In 256 colours a drawing looks the same, and takes a third of the room.
        picture, smaller = Image.open(io.BytesIO(base64.b64decode(encoded))), io.BytesIO()
        picture.convert("RGBA").quantize(method=Image.Quantize.FASTOCTREE).save(smaller, "png")
        return self._stored(smaller.getvalue(), "png", text)

    def _stored(self, content: bytes, suffix: str, text: str) -> Block:
        file = f"{PICTURES}/{fingerprint(content)}.{suffix}"
        self.pictures[file] = content
        return {"kind": "picture", "file": file, "text": text.strip("<>")}

    def _relinked(self, address: str) -> str | None:
        """An address that worked from the notebook's file, made to work from its page."""
        scheme, host, path, _, anchor = urlsplit(address)
        if scheme or host or not path:
            return None if scheme == "attachment" else address
        sources = folders.notebooks()
        target = Path(os.path.normpath(sources / self.chapter.paper / unquote(path)))
        pages = {sources / f"{c.section}.ipynb": c.page for c in self.others if c.notebook}
        if target in pages:
            target = self.folder / pages[target]
        elif not os.path.exists(target):
            return None
        with suppress(ValueError):  # Windows has no relative path to another drive.
            relative = Path(os.path.relpath(target, (self.folder / self.chapter.page).parent))
            return quote(relative.as_posix()) + f"#{anchor}" * bool(anchor)
        return None
