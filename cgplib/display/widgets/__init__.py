"""Widgets for teaching, each one line to open. See docs/widgets.md."""

from cgplib.display.widgets.comparison import Comparison as compare
from cgplib.display.widgets.editing import CyclicEditor as dcg
from cgplib.display.widgets.editing import Editor as editor
from cgplib.display.widgets.editing import LinearEditor as lgp
from cgplib.display.widgets.evolution import Live as live
from cgplib.display.widgets.operators import Workbench as workbench

__all__ = ["compare", "dcg", "editor", "lgp", "live", "workbench"]
