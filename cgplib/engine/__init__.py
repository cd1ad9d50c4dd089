"""What lets plain Python functions run at machine speed. Nothing here knows about evolution.

A search calls `mutate`, `decode` and `score` by address. So each part is compiled once, whatever
it is later combined with, and a part written in a notebook is as fast as a built-in one.
"""

from cgplib.engine.compiling import SOURCE_KEY, Kernel, helper, inline, kernel
from cgplib.engine.records import record
from cgplib.engine.state import Fixed, State

__all__ = ["SOURCE_KEY", "Fixed", "Kernel", "State", "helper", "inline", "kernel", "record"]
