"""A regression program beside its data: a curve, a surface, or predicted against actual."""

from typing import Any

import numpy as np

from cgplib.display import style
from cgplib.display.shapes import shortened
from cgplib.problems.kept_values import HatWithKeptValues
from cgplib.problems.symbolic_regression import MexicanHat, Regression
from cgplib.program import Program

MAX_POINTS = 2000


def plot_fit(problem: Regression, program: Program, ax: Any) -> None:
    if isinstance(problem, HatWithKeptValues):
        raise ValueError(f"{problem.name} has no surface: a row's output depends on earlier rows")
    every = -(-len(problem.X) // MAX_POINTS)
    X, y, names = problem.X[::every], problem.y[::every], problem.interface
    target = shortened(names.outputs[0], 40) if len(names.outputs) == 1 else "outputs"
    # A wild program must not squeeze the data into a line.
    margin = 0.25 * (np.ptp(y) or abs(y.max()) or 1)
    low, high = y.min() - margin, y.max() + margin

    def outputs(rows: np.ndarray, slack: float = 0) -> np.ndarray:
        return np.clip(program(rows), low - slack, high + slack)

    if isinstance(problem, MexicanHat):
        labels = list(names.inputs)
        axis = np.linspace(X.min(), X.max(), 25 if ax.name == "3d" else 80)
        across, up = np.meshgrid(axis, axis)
        grid = np.column_stack([across.ravel(), up.ravel()])
        heights, scale = outputs(grid).reshape(across.shape), {"vmin": low, "vmax": high}
        if ax.name == "3d":
            ax.plot_surface(across, up, heights, cmap="cividis", rasterized=True, **scale)
            ax.set_zlim(low, high)
        else:
            ax.pcolormesh(across, up, heights, cmap="cividis", rasterized=True, **scale)
            wanted = problem.target(grid).reshape(across.shape)
            lines = ax.contour(across, up, wanted, 4, colors=style.WHITE, linewidths=0.8)
            ax.clabel(lines, fontsize=8)
            ax.set_aspect("equal")
    elif X.shape[1] == 1:
        labels = [shortened(names.inputs[0], 40), target]
        x = np.linspace(X.min(), X.max(), 300)
        points = ax.plot(X, y, "o", color=style.INK, markersize=4, markerfacecolor="none")
        curves = ax.plot(x, outputs(x[:, None], 100 * margin), "-", color=style.BLUE, linewidth=2)
        ax.set_ylim(low, high)
        ax.legend([points[0], curves[0]], ["target", "program"], loc="upper center", ncols=2)
    else:
        labels = [f"actual {target}", f"predicted {target}"]
        ax.plot([low, high], [low, high], "-", color=style.GREY, linewidth=1)
        ax.plot(y, outputs(X), "o", color=style.BLUE, markersize=4, alpha=0.6)
        ax.set(xlim=(low, high), ylim=(low, high))
    ax.locator_params(nbins=5)
    ax.set_xlabel(labels[0], parse_math=False)
    ax.set_ylabel(labels[1], parse_math=False)
