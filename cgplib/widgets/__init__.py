"""Widgets for teaching, each one line to open. See docs/widgets.md."""

from cgplib.widgets.comparison import Comparison as compare
from cgplib.widgets.editing import CyclicEditor as dcg
from cgplib.widgets.editing import Editor as editor
from cgplib.widgets.editing import LinearEditor as lgp
from cgplib.widgets.evolution import Live as live
from cgplib.widgets.operators import Workbench as workbench

__all__ = ["compare", "dcg", "editor", "lgp", "live", "workbench"]
