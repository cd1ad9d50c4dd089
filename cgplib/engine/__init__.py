"""What lets plain Python functions run at machine speed. Nothing here knows about evolution."""

from cgplib.engine.compiling import SOURCE_KEY, Fixed, Kernel, State, helper, inline, kernel, signed

__all__ = ["SOURCE_KEY", "Fixed", "Kernel", "State", "helper", "inline", "kernel", "signed"]
