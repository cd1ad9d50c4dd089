"""A picture is a list of boxes, wires and text, in pixels from the top left.

It is made once and shown two ways: as SVG, which is quick enough for live widgets, and on
matplotlib axes (see figures.py), for PNG and PDF.
"""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from cgplib.display.style import GREY, INK, WHITE

Point = tuple[float, float]
LENGTHS = ("x", "y", "width", "height", "size", "line", "radius")
LETTER = 0.62  # a letter's width as a share of its size: enough for the widest common sans-serif


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str = "none"
    edge: str = "none"
    line: float = 1
    radius: float = 0
    dashed: bool = False


class Text(NamedTuple):
    x: float
    y: float  # of the middle of the letters
    text: str
    size: float = 14
    colour: str = INK
    anchor: str = "middle"  # or "start" or "end"
    bold: bool = False


class Wire(NamedTuple):
    """Straight pieces through the points; if curved, a start and then cubic Bézier triples."""

    points: list[Point]
    colour: str = INK
    line: float = 1.4
    dashed: bool = False
    curved: bool = False
    fill: str = "none"


class Image(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    png: bytes


Shape = Box | Text | Wire | Image


class Spot(NamedTuple):
    """Where a unit, a gene or a wire lies, so that a widget's user can point at it."""

    outline: Box | Wire
    address: int
    gene: str = ""  # "0" is the first of the unit's genes; "" is the whole unit
    name: str = ""
    source: int | None = None  # the address that a wire comes from
    marked: bool = False


def text_width(text: str, size: float = 14) -> float:
    return len(text) * size * LETTER


def shortened(name: str, most: int = 20) -> str:
    """A user's name on one line; XML has no way to write control characters."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= most else name[: most - 1] + "…"


@dataclass
class Picture:
    width: float = 0
    height: float = 0
    shapes: list[Shape] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)  # never painted

    def add(self, *shapes: Shape) -> None:
        self.shapes += shapes

    def paste(self, other: Picture, x: float, y: float) -> None:
        """Copy another picture in, and grow to hold it."""
        self.shapes += [_moved(shape, x, y) for shape in other.shapes]
        self.spots += [Spot(_moved(spot.outline, x, y), *spot[1:]) for spot in other.spots]
        self.width = max(self.width, x + other.width)
        self.height = max(self.height, y + other.height)

    def scaled(self, by: float) -> Picture:
        picture = Picture(self.width * by, self.height * by)
        for shape in self.shapes:
            sizes = {name: by * getattr(shape, name) for name in LENGTHS if name in shape._fields}
            if isinstance(shape, Wire):
                sizes["points"] = [(by * x, by * y) for x, y in shape.points]
            picture.add(shape._replace(**sizes))
        return picture

    def svg(self, with_spots: bool = False) -> str:
        elements = [*map(_element, self.shapes), *map(_spot, self.spots if with_spots else ())]
        width, height = round(self.width) + 8, round(self.height) + 8
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="-4 -4 {width} {height}" font-family="DejaVu Sans,Verdana,sans-serif" '
            f'text-anchor="middle" font-size="14" fill="{INK}" stroke-linejoin="round">'
            f'<rect x="-4" y="-4" width="{width}" height="{height}" fill="{WHITE}"/>'
            f"{''.join(elements)}</svg>"
        )

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return "<Picture>"


def _moved(shape: Any, x: float, y: float) -> Any:
    if isinstance(shape, Wire):
        return shape._replace(points=[(px + x, py + y) for px, py in shape.points])
    return shape._replace(x=shape.x + x, y=shape.y + y)


def _spot(spot: Spot) -> str:
    data = f'data-address="{spot.address}" data-gene="{spot.gene}"'
    data += (
        f' data-source="{spot.source}"' * (spot.source is not None) + " data-marked" * spot.marked
    )
    return f'<g {data} aria-label="{escape(spot.name)}">{_element(spot.outline)}</g>'


def _number(value: float) -> str:
    return f"{round(value, 1):g}"


def _element(shape: Shape) -> str:
    if isinstance(shape, Text):
        options = f' font-size="{shape.size:.3g}"' * (shape.size != 14)
        options += f' fill="{shape.colour}"' * (shape.colour != INK)
        options += f' text-anchor="{shape.anchor}"' * (shape.anchor != "middle")
        options += ' font-weight="bold"' * shape.bold
        x, baseline = _number(shape.x), _number(shape.y + 0.35 * shape.size)
        return f'<text x="{x}" y="{baseline}"{options}>{escape(shape.text)}</text>'
    if isinstance(shape, Image):
        x, y, width, height = map(_number, shape[:4])
        source = f"data:image/png;base64,{b64encode(shape.png).decode()}"
        return f'<image x="{x}" y="{y}" width="{width}" height="{height}" href="{source}"/>'
    stroke = shape.edge if isinstance(shape, Box) else shape.colour
    paint = f'fill="{shape.fill}"'
    paint += f' stroke="{stroke}" stroke-width="{shape.line:.2g}"' * (stroke != "none")
    paint += ' stroke-dasharray="5 3"' * shape.dashed
    if isinstance(shape, Box):
        x, y, width, height = map(_number, shape[:4])
        paint += f' rx="{shape.radius:.3g}"' * (shape.radius > 0)
        return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" {paint}/>'
    first, *rest = (f"{_number(x)},{_number(y)}" for x, y in shape.points)
    return f'<path d="M{first}{"C" if shape.curved else "L"}{" ".join(rest)}" {paint}/>'


def label(text: str, size: float = 14, colour: str = GREY, bold: bool = False) -> Picture:
    width = text_width(text, size) * (1.05 if bold else 0.9)
    return Picture(width, size * 1.4, [Text(0, size * 0.7, text, size, colour, "start", bold)])


def titled(title: str, *pictures: Picture) -> Picture:
    """One part of a figure."""
    return stacked(label(title, 15, INK, bold=True), *pictures, gap=8)


def stacked(*pictures: Picture, gap: float = 12) -> Picture:
    return flowed(pictures, 0, gap)


def flowed(pictures: list[Picture] | tuple[Picture, ...], width: float, gap: float = 12) -> Picture:
    """Side by side, like words, starting a new line at `width`."""
    page, x, y = Picture(), 0.0, 0.0
    for picture in pictures:
        if x and x + picture.width > width:
            x, y = 0, page.height + gap
        page.paste(picture, x, y)
        x += picture.width + gap
    return page


def framed(picture: Picture, colour: str, margin: float = 10) -> Picture:
    width, height = picture.width + 2 * margin, picture.height + 2 * margin
    frame = Picture(width, height, [Box(0, 0, width, height, edge=colour, line=2.5)])
    frame.paste(picture, margin, margin)
    return frame
