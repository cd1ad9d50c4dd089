"""The genotype editor, and its forms for linear programs and cyclic graphs."""

from __future__ import annotations

from typing import Any, cast

import ipywidgets

from cgplib.display.graph import graph_picture
from cgplib.display.network import decoding_steps, networks, nodes_of
from cgplib.display.shapes import shortened
from cgplib.display.strip import strip_picture
from cgplib.interpreter import trace
from cgplib.problems import Problem
from cgplib.representations import CGP, DCG, LGP, Genotype, Representation
from cgplib.widgets import genes
from cgplib.widgets.canvas import WHOLE, WIDTH, Area, Canvas, Pane, Scene, canvas, split
from cgplib.widgets.history import GenotypePanel
from cgplib.widgets.panel import name_of
from cgplib.widgets.panes import listing, pass_table, problem_pane


class Editor(GenotypePanel):
    """Change a gene or mutate, and see the genes, the graph and the error follow."""

    def __init__(
        self, problem: Problem, genotype: Genotype | Representation | None = None, *, seed: int = 1
    ) -> None:
        super().__init__("genotype editor", problem, genotype or CGP(8), Representation, seed)
        self.decoding = self.control(ipywidgets.IntSlider, "Decode", self.redraw, 230)
        self._assemble(self.decoding)

    def _assemble(self, *others: ipywidgets.Widget) -> None:
        self.gene = self.control(ipywidgets.Dropdown, "Gene", self.refresh, 230)
        self.allele = self.control(ipywidgets.Dropdown, "is", self.edit, 180)
        self._first_panes: list[Pane] = []
        self._match_controls()
        mutate = self.button("Mutate", self.mutate, button_style="primary")
        self.assemble(self.gene, self.allele, mutate, self.button("Undo", self.undo), *others)

    def select(self, pane: str, address: int, gene: str) -> None:
        """A node stands for its first gene, and a wire for the gene that makes it."""
        for index, each in enumerate(genes.genes_of(self.genotype)):
            if each.address == address and gene in ("", each.spot):
                self.gene.value = index
                return

    def edit(self) -> None:
        new = self.allele.value
        try:
            edited = genes.with_value(self.genotype, self.chosen, new)
        except ValueError as error:
            return self.refuse(f"Refused: {error}.")
        self.change(edited, f"{self.chosen.name} set to {':'.join(map(str, new))}")

    def mutate(self) -> None:
        self.change(self.genotype.mutated(self.next_seed()), "Mutate")

    def refresh(self) -> None:
        with self.screen.hold_sync():  # the choice and the pictures arrive together
            self._match_controls()
            self.redraw()

    def _match_controls(self) -> None:
        named = genes.genes_of(self.genotype)
        index = min(self.gene.value or 0, len(named) - 1)
        self.chosen = named[index]
        self.screen.chosen = self.chosen.address, self.chosen.spot
        with self.adjusting():
            self.gene.options = [(gene.name, k) for k, gene in enumerate(named)]
            self.gene.value = index
            self.allele.options = list(genes.choices(self.genotype, self.chosen).items())
            self.allele.value = genes.value_of(self.genotype, self.chosen)
            if hasattr(self, "decoding"):
                self.decoding.max, self.decoding.value = len(decoding_steps(self.genotype)), 0

    def strip(self, **options: Any) -> Pane:
        address = self.chosen.address
        options = {"before": self.before, "marked": [address], "around": address, **options}
        return "Genotype", strip_picture(self.genotype, width=WIDTH - 20, **options)

    def graph(self, **options: Any) -> Pane:
        return "Phenotype", graph_picture(
            self.genotype, **{"marked": [self.chosen.address], **options}
        )

    def scene(self) -> Scene:
        message, options = self.outcome(), {}
        if step := self.decoding.value:
            steps = [set(), *decoding_steps(self.genotype)]
            options = {"known": steps[step], "marked": steps[step] - steps[step - 1]}
            message = f"Step {step} of {len(steps) - 1}: {self._reading(options['marked'])}."
        view = problem_pane(self.problem, self.genotype.program)
        return message, self._under_strip(self.strip(**options), self.graph(**options), view)

    def _reading(self, addresses: set[int]) -> str:
        network, _ = networks(self.genotype)

        def name(address: int) -> str:
            unit = network[address]
            return unit.label if unit.kind in ("input", "output") else f"node {unit.tag}"

        def reads(address: int) -> str:
            unit = network[address]
            sources = " and ".join(name(unit.links[k][0]) for k in sorted(unit.live))
            return f"{name(address)} reads {sources}"

        return shortened("; ".join(map(reads, sorted(addresses))), 80)

    def _canvas(self, panes: list[Pane], plans: list[list[Area]]) -> Canvas:
        self._first_panes = self._first_panes or panes
        return canvas(panes, *plans, like=self._first_panes)

    def _under_strip(self, strip: Pane, graph: Pane, other: Pane) -> Canvas:
        plans = []
        for share in (0.22, 0.33, 0.45):
            top, rest = split(WHOLE, share)
            plans += [[top, *split(rest, part, across=True)] for part in (0.55, 0.68)]
            plans.append([top, *split(rest, 0.6)])
        return self._canvas([strip, graph, other], plans)


class LinearEditor(Editor):
    """A linear program as bits, as a listing and as a graph."""

    def __init__(
        self, problem: Problem, genotype: Genotype | LGP | None = None, *, seed: int = 1
    ) -> None:
        outputs = len(problem.interface.outputs) if isinstance(problem, Problem) else 0
        start = genotype or LGP(bits=120, registers=max(4, outputs))
        GenotypePanel.__init__(self, "LGP editor", problem, start, LGP, seed)
        self.everything = self.control(
            ipywidgets.Checkbox, "Graph ineffective code", self.redraw, 230, indent=False
        )
        self._assemble(self.everything)

    def select(self, pane: str, address: int, gene: str) -> None:
        """No one bit makes a wire, so a wire stands for its instruction."""
        super().select(pane, address, "" if pane == "Graph" else gene)

    def scene(self) -> Scene:
        lines = cast(LGP, self.genotype.representation).instructions(self.genotype)
        message = f"{sum(line.effective for line in lines)} of {len(lines)} instructions effective."
        _, graph = self.graph(inactive=self.everything.value)
        bits = listing(self.genotype, self.before, self.chosen.address)
        panes = [("Bits and listing", bits), ("Graph", graph)]
        plans = [split(WHOLE, share, across=True) for share in (0.45, 0.55)]
        return f"{message} {self.outcome()}", self._canvas(panes, plans)


class CyclicEditor(Editor):
    """A cyclic graph, pass by pass, on one fitness case."""

    def __init__(
        self, problem: Problem, genotype: Genotype | DCG | None = None, *, seed: int = 1
    ) -> None:
        name = name_of(problem)
        start = genotype or DCG(nodes=max(6, len(problem.interface.outputs)))
        self.cases: Any = getattr(problem, "X", getattr(problem, "inputs", None))
        if self.cases is None:
            raise ValueError(f"{name} has no table of cases to step a cyclic graph through")
        GenotypePanel.__init__(self, "DCG editor", problem, start, DCG, seed)
        slider, passes = ipywidgets.IntSlider, self.genotype.program.passes
        self.passes = self.control(slider, "Pass", self.redraw, 220, value=1, max=passes)
        last = len(self.cases) - 1
        self.case = self.control(slider, "Case", self.redraw, 220, value=last, max=last)
        self._assemble(self.passes, self.case)

    def dullness(self, genotype: Genotype) -> float:
        """The outputs should change from pass to pass."""
        program = genotype.program
        seen = {str([row[k] for k in program.outputs]) for row in trace(program, self.cases[-1])}
        return super().dullness(genotype) - min(len(seen), 4)

    def scene(self) -> Scene:
        program, done = self.genotype.program, self.passes.value
        after = trace(program, self.cases[self.case.value])
        terminals = program.interface.terminals
        before = after[0][:terminals] + [program.initial] * len(program.instructions)
        rows = [[f"{float(value):.3g}" for value in values] for values in [before, *after]]
        outputs = [rows[done][slot] for slot in program.outputs]
        values = dict(enumerate(rows[done] + outputs))
        _, graph = self.graph(values=values, numbered=True, inactive=len(program.instructions) <= 8)
        table = pass_table(rows, nodes_of(networks(self.genotype)[0]), done)
        state = f"After pass {done} of {program.passes}" if done else "Before the first pass"
        panes = (f"Values: {state.lower()}", graph), ("Each node after each pass", table)
        message = f"{state}, output {shortened(', '.join(outputs))}. {self.outcome()}"
        return message, self._under_strip(self.strip(), *panes)
