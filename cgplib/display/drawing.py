"""The calls that users make. Each takes a program or a genotype of any representation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cgplib.display.graph import graph_picture, module_picture
from cgplib.display.network import Drawable, genotype_of, program_of
from cgplib.display.shapes import Picture, stacked
from cgplib.display.strip import strip_picture
from cgplib.display.views import problem_picture
from cgplib.problems import Problem
from cgplib.problems.symbolic_regression import MexicanHat, Regression
from cgplib.representations import Genotype

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw(
    thing: Drawable | Picture, ax: Axes | None = None, *, title: str | None = None, **options: Any
) -> Figure:
    """The graph, on `ax` or on a new figure. A Picture is drawn as it is. Options:

    inactive  whether inactive nodes are drawn, in grey; by default, in small graphs only
    layout    "layers" (by depth), or "grid" (in genotype order; the default with several rows)
    modules   False leaves out the modules' insides; {function number: text} captions them
    marked    the addresses of nodes to highlight
    known     one of `decoding_steps(thing)`: what is not yet known to be active is grey
    values    {address: text}, written above the nodes in place of their addresses
    numbered  True writes each address inside its node, where values leave it in sight
    """
    from cgplib.display.figures import show

    return show(thing if isinstance(thing, Picture) else graph_picture(thing, **options), ax, title)


def draw_genes(
    genotype: Drawable, ax: Axes | None = None, *, title: str | None = None, **options: Any
) -> Figure:
    """The gene strip. Function genes are tinted and inactive nodes grey. Options:

    module         the function number of a module, to draw its genes instead
    before         an earlier genotype: the genes that differ from it are highlighted
    marked, known  as in `draw`
    only           the addresses of the nodes and outputs to draw
    around         an address to keep in sight, where a long strip leaves out its middle
    width          in pixels, at which the strip wraps
    """
    if (genes := genotype_of(genotype)) is None:
        raise ValueError("this program has no genotype, so no genes to draw")
    return draw(strip_picture(genes, **options), ax, title=title)


def draw_module(
    genotype: Genotype, function: int, ax: Axes | None = None, *, title: str | None = None
) -> Figure:
    """The inside of the ECGP module with this function number."""
    return draw(module_picture(genotype, function), ax, title=title)


def view(
    problem: Problem, program: Drawable, ax: Axes | None = None, *, title: str | None = None
) -> Figure:
    """The program as the problem sees it.

    Pass `run.problem`, which has the points or the constant that the run drew. The Mexican hat is
    a surface, or on flat axes a map under the target's contours.
    """
    from cgplib.display.figures import new_axes
    from cgplib.display.fits import plot_fit

    genotype_of(program)  # refuses anything else
    program = program_of(program)
    problem.check_fits(program.interface)
    if not isinstance(problem, Regression):
        return draw(problem_picture(problem, program), ax, title=title)
    axes: Any = ax or new_axes(5, 3.6, projection="3d" if isinstance(problem, MexicanHat) else None)
    plot_fit(problem, program, axes)
    if title:
        axes.set_title(title, parse_math=False)
    return axes.figure.figure


def to_svg(thing: Drawable, **options: Any) -> str:
    """The graph, and above it a genotype's genes. The options are those of `draw`."""
    picture = graph_picture(thing, **options)
    if isinstance(thing, Genotype):
        picture = stacked(strip_picture(thing, width=max(880, picture.width)), picture)
    return picture.svg()


def mimebundle(thing: Drawable) -> dict[str, str]:
    """What a notebook shows for a program or genotype."""
    return {"image/svg+xml": to_svg(thing), "text/plain": repr(thing)}
