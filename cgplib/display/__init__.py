"""Pictures of programs, genotypes and problems."""

from cgplib.display.style import LINE_STYLES, MARKERS, PALETTE, use_style

__all__ = ["LINE_STYLES", "MARKERS", "PALETTE", "use_style"]
