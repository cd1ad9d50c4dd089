"""Set up an experiment, run it, and see the distributions, a test and the published values."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from functools import partial
from typing import Any

import ipywidgets
import pandas as pd

from cgplib import checks
from cgplib.display import plots, style
from cgplib.display.figures import plotted
from cgplib.display.shapes import Picture, framed, label, stacked
from cgplib.experiments.repeat import Row, cores, run_each, run_seeds
from cgplib.search.evolve import evolve
from cgplib.widgets.canvas import WHOLE, canvas, split
from cgplib.widgets.families import FAMILIES, Family, Results
from cgplib.widgets.panel import Panel

REDRAW = 2.0  # seconds between pictures of an experiment in progress
PREVIEW_EVALUATIONS = 100_000  # opening the panel must be quick, whatever the size


class Comparison(Panel):
    """`results` has a table for each method, with a row for each run."""

    def __init__(self, family: str, size: int | None = None, *, seed: int = 1) -> None:
        checks.one_of("family", family, FAMILIES)
        self.family: Family = FAMILIES[family]
        super().__init__(f"comparison on {family}")
        self.seed = seed
        self.results: Results = {}
        choices = self.family.choices(size)
        self.settings = {
            name: self.control(
                ipywidgets.SelectionSlider, text, self._changed, 290, options=options, value=value
            )
            for name, (text, options, value) in choices.items()
        }
        self._compile()
        preview = self._chosen() | self.family.preview
        self._experiment(preview, threading.Event(), PREVIEW_EVALUATIONS)
        self.state = f"A preview of {preview['runs']} short runs. Press Run."
        run = self.button("Run", self.run, button_style="primary")
        self.assemble(*self.settings.values(), beside_message=[run, self.button("Stop", self.stop)])

    def _chosen(self) -> dict[str, Any]:
        return {name: slider.value for name, slider in self.settings.items()}

    def _compile(self) -> None:
        """Small and large problems and genotypes may use different kernels."""
        chosen = self._chosen()
        sizes, nodes = (self.settings[name].options for name in ("size", "nodes"))
        for change in [
            *({"size": size} for size in sizes),
            {"nodes": nodes[0]},
            {"nodes": nodes[-1]},
        ]:
            problem = self.family.problems(chosen | change)[0]
            for settings in self.family.methods(chosen | change).values():
                settings.update(max_generations=1, seed=0, progress=False)
                evolve(problem, **settings)

    def _changed(self) -> None:
        self.stop()
        self.state = "The settings have changed. Press Run."
        self.message.value = self.state

    def run(self) -> None:
        self.start(partial(self._run, self._chosen()))

    def _run(self, chosen: dict[str, Any], stop: threading.Event) -> None:
        self.message.value = "Running…"
        try:
            self._experiment(chosen, stop)
        finally:
            self.state = (
                "Stopped early." if stop.is_set() else f"Finished {chosen['runs']} runs of each."
            )
            self.redraw()

    def _experiment(
        self, chosen: dict[str, Any], stop: threading.Event, cap: int | None = None
    ) -> None:
        """The methods take turns, so that stopping early leaves some runs of each."""
        problems, methods = self.family.problems(chosen), self.family.methods(chosen)
        # Each method has its own seeds, since the test takes the samples to be independent.
        runs, turn, drawn = chosen["runs"], 5 * cores(), time.perf_counter()
        seeds = run_seeds(self.seed, runs * len(methods))
        rows: dict[str, list[Row]] = defaultdict(list)
        self.shown, self.results, self.complete = chosen, {}, False

        def finished(method: str, problem: Any, row: Row) -> None:
            nonlocal drawn
            rows[method].append(row | {"score": self.family.score(problem, row)})
            if cap is None and not stop.is_set() and time.perf_counter() > drawn + REDRAW:
                done = sum(map(len, rows.values())) // len(problems)
                self.results, self.state = tabulate(), f"Running: {done} of {len(seeds)} runs."
                self.redraw()
                drawn = time.perf_counter()

        def tabulate() -> Results:
            tables = {name: self.family.table(pd.DataFrame(own)) for name, own in rows.items()}
            return {name: table for name, table in tables.items() if len(table)}

        for first in range(0, runs, turn):
            for k, (method, settings) in enumerate(methods.items()):
                for problem in problems if not stop.is_set() else ():
                    run_each(
                        seeds[k :: len(methods)][first : first + turn],
                        {"problem": problem, "max_evaluations": cap, **settings},
                        partial(finished, method, problem),
                        progress=False,
                        stop=stop,
                    )
        self.results, self.complete = tabulate(), not stop.is_set()

    def scene(self) -> tuple[str, Picture]:
        family, results = self.family, self.results
        if not results:
            return self.state, canvas([("Runs", label("No run has finished."))], [WHOLE])
        published = family.published(self.shown)

        def plot(ax: Any) -> None:
            samples = {name: family.sample(table) for name, table in results.items()}
            plots.distributions(samples, ax, label=family.measure, log=family.logarithmic)
            names = [name.replace(", ", "\n") for name in results]
            ax.set_xticks(range(len(names)), names, rotation=0, ha="center")
            marks = [(k, published[name]) for k, name in enumerate(results) if name in published]
            if marks:
                look = {"color": style.RED, "markersize": 9, "markeredgecolor": style.WHITE}
                ax.plot(*zip(*marks, strict=True), "D", label="published median", zorder=5, **look)
                ax.legend(loc="best", fontsize="small")

        lines = family.summary(results, published)
        # A test of runs that were cut off at a moment of the user's choosing would mislead.
        lines += ["", *(family.test(results) if self.complete else ["No test until all runs end."])]
        text = framed(stacked(*(label(line, 16, style.INK) for line in lines), gap=3), "none")
        panes = [
            (family.problems(self.shown)[0].name.split(",")[0], plotted(plot, 430, 370)),
            ("Result", text),
        ]
        return self.state, canvas(panes, split(WHOLE, 0.52, across=True))
