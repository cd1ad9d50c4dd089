"""Shows a Picture on matplotlib axes, scaled as a whole to the room that they have."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib.text
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from cgplib.display.shapes import Box, Image, Picture, Text, Wire

PIXELS_PER_INCH = 96
PLOT_TEXT = 14  # pixels: the size of every label in a plot that is part of a picture
ALIGNMENTS: dict[str, Any] = {"start": "left", "middle": "center", "end": "right"}


def _points_per_pixel(artist: Any) -> float:
    (left, _), (right, _) = artist.axes.transData.transform([(0, 0), (1, 0)])
    return (right - left) * 72 / artist.figure.dpi


class _ScaledText(matplotlib.text.Text):
    pixels: float

    def draw(self, renderer: Any) -> None:
        self.set_fontsize(max(1, self.pixels * _points_per_pixel(self)))
        super().draw(renderer)


class _ScaledPatch(PathPatch):
    pixels: float

    def draw(self, renderer: Any) -> None:
        self.set_linewidth(self.pixels * _points_per_pixel(self))
        super().draw(renderer)


def new_axes(width: float, height: float, **options: Any) -> Axes:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained").add_subplot(**options)


def show(picture: Picture, ax: Axes | None = None, title: str | None = None) -> Figure:
    """Draw a picture on `ax`, or on a new figure of its natural size."""
    if ax is None:
        height = picture.height + 16 + 30 * bool(title)
        ax = new_axes((picture.width + 16) / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
    ax.set(xlim=(-5, picture.width + 5), ylim=(picture.height + 5, -5), aspect="equal")
    ax.set_axis_off()
    for shape in picture.shapes:
        if isinstance(shape, Image):
            x, y, width, height, png = shape
            ax.imshow(imread(io.BytesIO(png)), extent=(x, x + width, y + height, y))
            continue
        artist = _text(shape) if isinstance(shape, Text) else _patch(shape)
        artist.set(in_layout=False, clip_on=False, zorder=1)
        ax.add_artist(artist)
    if title:
        ax.set_title(title, parse_math=False)
    return ax.figure.figure  # type: ignore[return-value]


def as_png(picture: Picture) -> bytes:
    return _png(lambda ax: show(picture, ax), picture.width + 10, picture.height + 10, (0, 0, 1, 1))


def plotted(plot: Callable[[Any], object], width: float, height: float, **options: Any) -> Picture:
    """A matplotlib plot as part of a picture. Its margins are fixed, as fitting them is slow."""

    def plot_legibly(ax: Axes) -> None:
        plot(ax)
        points = PLOT_TEXT * 72 / PIXELS_PER_INCH
        legend: Any = ax.get_legend()
        if legend:  # above the axes, where it covers nothing
            labels = [text.get_text() for text in legend.get_texts()]
            place: Any = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0}
            ax.legend(
                legend.legend_handles, labels, ncols=2, frameon=False, fontsize=points, **place
            )
        ax.tick_params(which="both", labelsize=points)
        for text in ax.findobj(matplotlib.text.Text):
            text.set_fontsize(points)

    inside = 72 / width, 48 / height, 1 - 80 / width, 1 - 76 / height
    box = (0, 0.1, 1, 0.94) if options else inside
    png = _png(plot_legibly, width, height, box, 1.5, **options)
    return Picture(width, height, [Image(0, 0, width, height, png)])


def _png(
    plot: Callable, width: float, height: float, box: tuple, sharpness: float = 1, **options: Any
) -> bytes:
    """Without pyplot, which would show the figure too, and is not for use from a thread."""
    figure = Figure((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH))
    figure.set_layout_engine("none")
    plot(figure.add_axes(box, **options))
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=PIXELS_PER_INCH * sharpness)
    return buffer.getvalue()


def _text(shape: Text) -> _ScaledText:
    text = _ScaledText(
        shape.x,
        shape.y + 0.35 * shape.size,
        shape.text,
        color=shape.colour,
        horizontalalignment=ALIGNMENTS[shape.anchor],
        fontweight="bold" if shape.bold else "normal",
        parse_math=False,
    )
    text.pixels = shape.size
    return text


def _patch(shape: Box | Wire) -> _ScaledPatch:
    if isinstance(shape, Box):
        rounding = f"round,pad=0,rounding_size={shape.radius}" if shape.radius else "square,pad=0"
        path, edge = FancyBboxPatch(shape[:2], *shape[2:4], rounding).get_path(), shape.edge
    else:
        step = Path.CURVE4 if shape.curved else Path.LINETO
        path = Path(shape.points, [Path.MOVETO] + [step] * (len(shape.points) - 1))
        edge = shape.colour
    patch = _ScaledPatch(
        path, facecolor=shape.fill, edgecolor=edge, linestyle="--" if shape.dashed else "-"
    )
    patch.pixels = shape.line
    return patch
