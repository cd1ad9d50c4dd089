"""Live evolution of any problem, with any representation and search."""

from __future__ import annotations

import threading
import time

import ipywidgets

from cgplib.display.graph import graph_picture
from cgplib.problems import Problem
from cgplib.representations import CGP, Genotype, Representation
from cgplib.search.base import Search
from cgplib.search.evolve import evolve
from cgplib.search.run import Run
from cgplib.widgets.canvas import Scene, trio
from cgplib.widgets.panel import Panel, name_of
from cgplib.widgets.panes import error_curve, problem_pane

FRAME = 0.1  # seconds
SPEEDS = {"1": 1, "10": 10, "100": 100, "1k": 10**3, "10k": 10**4, "100k": 10**5, "max": 10**12}


class Live(Panel):
    """Watch a run. `run` is the run so far, just as `evolve` would give it for this seed."""

    def __init__(
        self,
        problem: Problem,
        representation: Representation | Genotype | None = None,
        search: Search | None = None,
        *,
        seed: int = 1,
    ) -> None:
        super().__init__(f"live evolution of {name_of(problem)}")
        self.problem, self.search, self.playing = problem, search, False
        self.origin = representation or CGP(nodes=50)  # few enough nodes to read the graph
        self.run = self._first_generation(seed)
        self.speed = self.control(
            ipywidgets.SelectionSlider,
            "Generations a second",
            None,
            400,
            options=SPEEDS,
            value=1000,
        )
        self.seed = self.control(
            ipywidgets.BoundedIntText, "Seed", self.reset, 140, value=seed, max=max(seed, 999_999)
        )
        self.assemble(
            self.button("Play", self.play, button_style="primary"),
            self.button("Step", self.step),
            self.stop_button(),
            self.button("Reset", self.reset),
            self.speed,
            self.seed,
        )

    def _first_generation(self, seed: int) -> Run:
        origin = self.origin
        fresh, start = (None, origin) if isinstance(origin, Genotype) else (origin, None)
        run = evolve(
            self.problem, fresh, start=start, search=self.search, seed=seed, max_generations=0
        )
        return self._further(run, 0)  # compiles what going on needs, so that Play does not wait

    def _further(self, run: Run, generations: int, seconds: float = FRAME) -> Run:
        return evolve(
            self.problem,
            start=run,
            max_generations=generations,
            max_seconds=seconds,
            progress=False,
        )

    def play(self) -> None:
        self.start(self._play)

    def _play(self, stop: threading.Event) -> None:
        self.playing = True
        try:
            while not (self.run.solved or stop.is_set()):
                began, speed = time.perf_counter(), self.speed.value
                generations = max(1, round(speed * FRAME))
                self.run = self._further(self.run, generations, 0.8 * FRAME)
                self.redraw()
                stop.wait(began + max(FRAME, 1 / speed) - time.perf_counter())
        finally:
            self.playing = False
            self.redraw()

    def step(self) -> None:
        self.stop()
        self.run = self._further(self.run, 1)
        self.redraw()

    def reset(self) -> None:
        self.stop()
        self.run = self._first_generation(self.seed.value)
        self.redraw()

    def scene(self) -> Scene:
        waiting = "Stopped" if self.run.generations else "Ready"
        return _scene(self.run, "Running" if self.playing else waiting)

    def poster(self) -> Scene:
        return _scene(self._further(self.run, 2000, seconds=0.5), "Stopped")


def _scene(run: Run, state: str) -> Scene:
    message = (
        f"{'Solved' if run.solved else state}: generation {run.generations:,}, "
        f"{run.evaluations:,} evaluations, error {run.error:.6g}"
    )
    graph = graph_picture(run.program, inactive=False, modules=False)
    return message, trio(
        ("Error", error_curve(run.history, run.evaluations)),
        problem_pane(run.problem, run.program),
        ("The best program so far", graph),
    )
