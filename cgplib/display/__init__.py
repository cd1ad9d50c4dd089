"""Pictures of programs, genotypes and problems."""

from cgplib.display.dot import to_dot
from cgplib.display.drawing import draw, draw_genes, draw_module, mimebundle, to_svg, view
from cgplib.display.network import decoding_steps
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
    "mimebundle",
    "tape_picture",
    "to_dot",
    "to_svg",
    "use_style",
    "view",
]
