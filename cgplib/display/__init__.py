"""Pictures of programs, genotypes and problems."""

from cgplib.display.anatomy import node_picture
from cgplib.display.dot import to_dot
from cgplib.display.drawing import draw, draw_genes, draw_module, mimebundle, to_svg, view
from cgplib.display.graph import graph_picture, module_picture
from cgplib.display.network import decoding_steps
from cgplib.display.shapes import flowed, stacked, titled
from cgplib.display.source import source
from cgplib.display.strip import strip_picture
from cgplib.display.style import LINE_STYLES, MARKERS, PALETTE, use_style
from cgplib.display.views import tape_picture

__all__ = [
    "LINE_STYLES",
    "MARKERS",
    "PALETTE",
    "decoding_steps",
    "draw",
    "draw_genes",
    "draw_module",
    "flowed",
    "graph_picture",
    "mimebundle",
    "module_picture",
    "node_picture",
    "source",
    "stacked",
    "strip_picture",
    "tape_picture",
    "titled",
    "to_dot",
    "to_svg",
    "use_style",
    "view",
]
