"""Set up an experiment, run it, and see the distributions, a test and the published values."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from html import escape
from itertools import takewhile
from typing import Any

import ipywidgets
import pandas as pd

from cgplib import checks
from cgplib.display import plots, style
from cgplib.display.figures import plotted
from cgplib.display.shapes import framed, label, stacked
from cgplib.experiments.repeat import Row, cores, run_each, run_seeds
from cgplib.search.evolve import evolve
from cgplib.widgets.canvas import WIDTH, Scene, canvas, split
from cgplib.widgets.families import FAMILIES, Family, Results
from cgplib.widgets.panel import Panel

REDRAW = 2.0  # seconds between pictures of an experiment in progress
ROOM = (0, 0, WIDTH, 330)  # lower than other widgets' canvas, as the calls stand under it


class Comparison(Panel):
    """`results` has a table for each method, and `calls` the `cgp.repeat` that gives those runs."""

    def __init__(self, family: str, size: int | None = None, *, seed: int = 1) -> None:
        checks.one_of("family", family, FAMILIES)
        self.family: Family = FAMILIES[family]
        super().__init__(f"comparison on {family}")
        checks.whole_number("seed", seed, 0)
        self.seed = seed
        self.results: Results = {}
        choices = self.family.choices(size)
        self.settings = {
            name: self.control(
                ipywidgets.SelectionSlider, text, self._changed, 270, options=options, value=value
            )
            for name, (text, options, value) in choices.items()
        }
        self.code = ipywidgets.HTML().add_class("cgplib-calls")
        self._compile()
        preview = self._chosen() | self.family.preview
        self._experiment(preview, threading.Event())
        self.state = f"A preview of {preview['runs']} short runs. Press Run."
        run = self.button("Run", self.run, button_style="primary")
        self.assemble(
            *self.settings.values(), beside_message=[run, self.stop_button()], below=[self.code]
        )

    def _chosen(self) -> dict[str, Any]:
        return {name: slider.value for name, slider in self.settings.items()}

    def _compile(self) -> None:
        """Small and large problems, genotypes and modules may use different kernels."""
        chosen = self._chosen()
        options = {name: values for name, (_, values, _) in self.family.choices(None).items()}
        sizes, nodes = options["size"], options["nodes"]
        changes = [{"size": size} for size in sizes]
        changes += [{"nodes": min(nodes)}, {"nodes": max(nodes)}]
        changes += [{"module_size": size} for size in options.get("module_size", ())]
        for change in changes:
            problem = self.family.problems(chosen | change)[0]
            for settings in self.family.methods(chosen | change).values():
                settings.update(max_generations=1, seed=0, progress=False)
                evolve(problem, **settings)

    @property
    def calls(self) -> dict[str, str]:
        """With no results yet, the calls that Run stands for."""
        methods = self.family.methods(self.shown)
        runs = {name: len(table) for name, table in self.results.items()}
        return {
            name: self.family.call(self.shown, runs=count, seed=self.seed, **methods[name])
            for name, count in (runs or dict.fromkeys(methods, self.shown["runs"])).items()
        }

    def _changed(self) -> None:
        self.stop()
        self.shown, self.results = self._chosen(), {}
        self.state = "The settings have changed. Press Run."
        self.redraw()

    def run(self) -> None:
        self.start(partial(self._run, self._chosen()))

    def _run(self, chosen: dict[str, Any], stop: threading.Event) -> None:
        self.shown, self.results, self.complete, self.state = chosen, {}, False, "Running…"
        self.redraw()
        try:
            self._experiment(chosen, stop, self._show_progress)
        finally:
            finished = f"Finished {chosen['runs']} runs of each."
            self.state = finished if self.complete else "Stopped early."
            self.redraw()

    def _show_progress(self) -> None:
        done, methods = sum(map(len, self.results.values())), self.family.methods(self.shown)
        self.state = f"Running: {done} of {self.shown['runs'] * len(methods)} runs."
        self.redraw()

    def _experiment(
        self, chosen: dict[str, Any], stop: threading.Event, show: Callable[[], None] = lambda: None
    ) -> None:
        """The methods take turns, so that stopping early leaves some runs of each."""
        problems, methods = self.family.problems(chosen), self.family.methods(chosen)
        seeds, turn, drawn = run_seeds(self.seed, chosen["runs"]), 5 * cores(), time.perf_counter()
        rows: dict[str, dict[int, list[Row]]] = {name: defaultdict(list) for name in methods}

        def finished(method: str, problem: Any, row: Row) -> None:
            nonlocal drawn
            if row["stop_reason"] != "interrupted":
                rows[method][row["seed"]].append(row | {"score": self.family.score(problem, row)})
            if not stop.is_set() and time.perf_counter() > drawn + REDRAW:
                self.results = _tables(rows, seeds, len(problems))
                show()
                drawn = time.perf_counter()

        for first in range(0, len(seeds), turn):
            for method, settings in methods.items():
                for problem in problems if not stop.is_set() else ():
                    run_each(
                        seeds[first : first + turn],
                        {"problem": problem, **settings},
                        partial(finished, method, problem),
                        progress=False,
                        stop=stop,
                    )
        self.shown, self.results = chosen, _tables(rows, seeds, len(problems))
        self.complete = sum(map(len, self.results.values())) == len(seeds) * len(methods)

    def redraw(self) -> None:
        calls = "\n".join(self.calls.values())
        self.code.value = f'<pre tabindex="0">{escape(calls)}</pre>'
        super().redraw()

    def scene(self) -> Scene:
        family, results = self.family, self.results
        if not results:
            return self.state, canvas([("Runs", label("No run has finished."))], [ROOM])
        published = family.published(self.shown)

        def plot(ax: Any) -> None:
            samples = {name: family.sample(table) for name, table in results.items()}
            plots.distributions(samples, ax, label=family.measure, log=family.logarithmic)
            names = [name.replace(" ", "\n", 1) for name in results]
            ax.set_xticks(range(len(names)), names, rotation=0, ha="center")
            marks = [(k, published[name]) for k, name in enumerate(results) if name in published]
            if marks:
                look = {"color": style.RED, "markersize": 9, "markeredgecolor": style.WHITE}
                ax.plot(*zip(*marks, strict=True), "D", label="published median", zorder=5, **look)
                ax.legend()

        lines = family.summary(results, published)
        # A test of runs that were cut off at a moment of the user's choosing would mislead.
        lines += ["", *(family.test(results) if self.complete else ["No test until all runs end."])]
        text = framed(stacked(*(label(line, 16, style.INK) for line in lines), gap=3), "none")
        panes = [
            (family.problems(self.shown)[0].name.split(",")[0], plotted(plot, 470, 310)),
            ("Result", text),
        ]
        return self.state, canvas(panes, split(ROOM, 0.56, across=True))


def _tables(rows: dict[str, dict[int, list[Row]]], seeds: list[int], folds: int) -> Results:
    """Each method's runs up to the first unfinished one. Those after it would be the quick ones."""
    tables = {}
    for method, by_seed in rows.items():
        trials = takewhile(lambda trial: len(trial) == folds, (by_seed[seed] for seed in seeds))
        if len(table := pd.DataFrame([row for trial in trials for row in trial])):
            over_folds = table.groupby("seed", sort=False, as_index=False).score.mean()
            tables[method] = table if folds == 1 else over_folds
    return tables
