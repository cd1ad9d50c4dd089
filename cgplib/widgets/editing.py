"""The genotype editor, and its forms for linear programs and cyclic graphs."""

from __future__ import annotations

from typing import Any, cast

import ipywidgets

from cgplib.display import style
from cgplib.display.graph import graph_picture
from cgplib.display.network import decoding_steps, networks, nodes_of
from cgplib.display.shapes import Box, Picture, Text, label, shortened, stacked, text_width
from cgplib.display.strip import changes, groups_of, strip_picture
from cgplib.interpreter import trace
from cgplib.problems import Problem
from cgplib.representations import CGP, DCG, LGP, Genotype, Representation
from cgplib.widgets import genes
from cgplib.widgets.canvas import WHOLE, Area, Pane, canvas, problem_pane, split
from cgplib.widgets.history import GenotypePanel
from cgplib.widgets.panel import name_of

MAX_LINES, MAX_PASSES, MAX_VALUES = 28, 6, 16  # shown in a listing, and in the table of passes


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

    def edit(self) -> None:
        self.change(genes.with_value(self.genotype, self.chosen, self.allele.value))

    def mutate(self) -> None:
        self.change(self.genotype.mutated(self.next_seed()))

    def refresh(self) -> None:
        self._match_controls()
        self.redraw()

    def _match_controls(self) -> None:
        named = genes.genes_of(self.genotype)
        index = min(self.gene.value or 0, len(named) - 1)
        self.chosen = named[index]
        with self.adjusting():
            self.gene.options = [(gene.name, k) for k, gene in enumerate(named)]
            self.gene.value = index
            self.allele.options = list(genes.choices(self.genotype, self.chosen).items())
            self.allele.value = genes.value_of(self.genotype, self.chosen)
            if hasattr(self, "decoding"):
                self.decoding.max, self.decoding.value = len(decoding_steps(self.genotype)), 0

    def strip(self, width: float = 900, **options: Any) -> Pane:
        options = {"before": self.before, "marked": [self.chosen.address], **options}
        return "Genotype", strip_picture(self.genotype, width=width, **options)

    def graph(self, **options: Any) -> Pane:
        return "Phenotype", graph_picture(
            self.genotype, **{"marked": [self.chosen.address], **options}
        )

    def scene(self) -> tuple[str, Picture]:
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

    def _canvas(self, panes: list[Pane], plans: list[list[Area]]) -> Picture:
        self._first_panes = self._first_panes or panes
        return canvas(panes, *plans, like=self._first_panes)

    def _under_strip(self, strip: Pane, graph: Pane, other: Pane) -> Picture:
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

    def scene(self) -> tuple[str, Picture]:
        lines = cast(LGP, self.genotype.representation).instructions(self.genotype)
        message = f"{sum(line.effective for line in lines)} of {len(lines)} instructions effective."
        _, graph = self.graph(inactive=self.everything.value)
        panes = [("Bits and listing", self._listing()), ("Graph", graph)]
        plans = [split(WHOLE, share, across=True) for share in (0.4, 0.5)]
        return f"{message} {self.outcome()}", self._canvas(panes, plans)

    def _listing(self) -> Picture:
        """A line for each instruction, around the one that holds the chosen bit."""
        groups = groups_of(self.genotype)
        changed = changes(groups, self.before) if self.before else {}
        at = self.chosen.address - groups[0].address if self.chosen.address > 0 else len(groups)
        first = max(0, min(at - MAX_LINES // 2, len(groups) - MAX_LINES))
        groups = groups[first : first + MAX_LINES]
        column = 24 + max(text_width(" ".join(group.cells)) for group in groups)
        listing = Picture(0, 19 * len(groups))
        for line, group in enumerate(groups):
            x, y, ink = 4.0, 19 * line, style.INK if group.active else style.GREY
            edge = style.ORANGE if group.address == self.chosen.address else "none"
            fill = style.PALE_BLUE if group.active else "none"
            listing.add(Box(0, y, column - 8, 18, fill, edge, 2))
            for k, cell in enumerate(group.cells):
                if new := k in changed.get(group.address, ()):
                    listing.add(Box(x - 2, y, text_width(cell) + 4, 18, style.ORANGE))
                listing.add(Text(x, y + 9, cell, 14, style.INK if new else ink, "start"))
                x += text_width(f"{cell} ")
            listing.paste(label(shortened(group.caption, 30), 14, ink), column, y - 1)
        return listing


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

    def scene(self) -> tuple[str, Picture]:
        program, done = self.genotype.program, self.passes.value
        after = trace(program, self.cases[self.case.value])
        terminals = program.interface.terminals
        before = after[0][:terminals] + [program.initial] * len(program.instructions)
        rows = [[f"{float(value):.3g}" for value in values] for values in [before, *after]]
        outputs = [rows[done][slot] for slot in program.outputs]
        values = dict(enumerate(rows[done] + outputs))
        _, graph = self.graph(values=values, inactive=len(program.instructions) <= 8)
        table = _passes(rows, nodes_of(networks(self.genotype)[0])[-MAX_VALUES:], done)
        state = f"After pass {done} of {program.passes}" if done else "Before the first pass"
        panes = (f"Values: {state.lower()}", graph), ("Each node after each pass", table)
        message = f"{state}, output {shortened(', '.join(outputs))}. {self.outcome()}"
        return message, self._under_strip(self.strip(), *panes)


def _passes(rows: list[list[str]], nodes: list[int], done: int) -> Picture:
    """A row for each node and a column for each pass so far."""
    shown = range(max(0, done - MAX_PASSES + 1), done + 1)
    width = 12 + 9 * max(len(rows[k][node]) for k in shown for node in nodes)
    width = max(30, width)
    picture = Picture(50 + width * min(len(rows), MAX_PASSES), 22 * (len(nodes) + 1))
    picture.add(Box(50 + width * (len(shown) - 1), 0, width, picture.height, style.PALE_BLUE))
    for line, node in enumerate(nodes, 1):
        picture.add(Text(22, 11 + 22 * line, str(node), colour=style.GREY))
    picture.add(Text(22, 11, "pass", colour=style.GREY))
    for column, k in enumerate(shown):
        x = 50 + width * (column + 0.5)
        picture.add(Text(x, 11, str(k), colour=style.GREY))
        for line, node in enumerate(nodes, 1):
            moved = k > 0 and rows[k][node] != rows[k - 1][node]
            picture.add(Text(x, 11 + 22 * line, rows[k][node], bold=moved))
    return stacked(picture, label("Bold: changed in that pass", 12), gap=2)
