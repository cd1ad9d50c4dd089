"""The ECGP workbench: each operator on a button, with the genotype before and after."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import cast

import ipywidgets

from cgplib.display import style
from cgplib.display.graph import graph_picture, network_picture
from cgplib.display.network import Network, module_name, networks
from cgplib.display.shapes import Picture, label, shortened, stacked
from cgplib.papers import modules
from cgplib.problems import Problem
from cgplib.program import Program
from cgplib.representations import ECGP, Genotype
from cgplib.representations.ecgp import OPERATORS
from cgplib.widgets.canvas import WHOLE, Canvas, Scene, canvas, split
from cgplib.widgets.differences import in_main_graph, in_module
from cgplib.widgets.history import GenotypePanel

TRIES = 50  # an operator often draws something that its rules forbid, and then does nothing
MAX_LISTED = 5
NEEDS = {
    "compress": "two neighbouring nodes of type 0",
    "expand": "a node of type I",
    **dict.fromkeys(["add_input", "add_output"], "a module below its upper bound"),
    **dict.fromkeys(["remove_input", "remove_output"], "a module above its lower bound"),
    "module_mutation": "a module",
}


class Workbench(GenotypePanel):
    """Apply ECGP's operators one at a time. Those for modules act on the chosen module."""

    def __init__(
        self, problem: Problem, genotype: Genotype | ECGP | None = None, *, seed: int = 1
    ) -> None:
        super().__init__("ECGP workbench", problem, genotype or ECGP(7, 3), ECGP, seed)
        self.ecgp = cast(ECGP, self.genotype.representation)
        self.ecgp.apply(self.genotype, "compress", 0)  # compiles now, not at the first press
        self.news = "Choose an operator."
        self.screen.linked = False  # an address means another node in each pane
        self.module = self.control(ipywidgets.Dropdown, "Module", self.redraw, 160)
        self._list_modules()
        buttons = [
            self.button(_title(name), partial(self.apply, name), button_style="primary" * (k < 3))
            for k, name in enumerate(OPERATORS)
        ]
        undo = self.button("Undo", self.undo)
        line_break = ipywidgets.Box(layout={"width": "100%"})
        self.assemble(*buttons[:3], undo, line_break, self.module, *buttons[3:])

    def apply(self, operator: str) -> None:
        for _ in range(TRIES):
            child = self.ecgp.apply(
                self.genotype, operator, self.next_seed(), module=self.module.value
            )
            if child != self.genotype:
                return self.change(child, _title(operator))
        self.refuse(f"{_title(operator)} needs {NEEDS.get(operator, 'a gene with another value')}.")

    def select(self, pane: str, address: int, gene: str) -> None:
        unit = networks(self.genotype)[0].get(address)
        if pane in ("After", "Genotype") and unit and unit.kind == "module":
            self.module.value = unit.function

    def refresh(self) -> None:
        self._list_modules()
        self.redraw()

    def _list_modules(self) -> None:
        """Choose the module that has just been made or changed, or else keep the choice."""
        old, new = (networks(each)[1] for each in (self.before or self.genotype, self.genotype))
        changed = [k for k in new if new[k] != old.get(k)] if len(new) >= len(old) else []
        kept = [k for k in new if k == self.module.value]
        with self.adjusting():
            self.module.options = [(module_name(function), function) for function in new]
            if new:
                self.module.value = (changed or kept or list(new))[-1]

    def poster(self) -> Scene:
        seeds = range(TRIES)
        tried = (self.ecgp.apply(self.genotype, "compress", seed) for seed in seeds)
        after = next((child for child in tried if child != self.genotype), self.genotype)
        newest = max(networks(after)[1], default=None)
        return "Compress: before and after.", _before_and_after(self.genotype, after, newest)

    def scene(self) -> Scene:
        picture = _before_and_after(self.before or self.genotype, self.genotype, self.module.value)
        cause = "" if self.news else f"{self.history[-1].cause}. "
        return cause + self.outcome(), picture


def _title(operator: str) -> str:
    return operator.replace("_", " ").capitalize()


def _before_and_after(before: Genotype, after: Genotype, chosen: int | None) -> Canvas:
    """Above, what changed: the chosen module if it did, or else the main graph."""
    (_, old_modules), (new, new_modules) = networks(before), networks(after)
    was, now = (own.get(chosen or -1) for own in (old_modules, new_modules))
    name = module_name(chosen) if chosen else "Module"
    # When a module comes or goes, a number may stand for another module than it did.
    if chosen and was and now and was != now and len(old_modules) == len(new_modules):
        marks = in_module(before, after, chosen)
        changed = [network_picture(a, marked=b) for a, b in zip((was, now), marks, strict=True)]
        titles, other = (
            (f"{name} before", f"{name} after", "Genotype"),
            graph_picture(after, modules=False),
        )
    else:
        changed = [
            graph_picture(genotype, modules=False, marked=marked)
            for genotype, marked in zip((before, after), in_main_graph(before, after), strict=True)
        ]
        titles, other = (
            ("Before", "After", name),
            network_picture(now) if now else label("None yet"),
        )
    panes = [*zip(titles, [*changed, other], strict=True)]
    panes.append(("Module list", _module_list(after, new, new_modules, chosen)))
    halves = (split(WHOLE, share) for share in (0.5, 0.58))
    return canvas(
        panes, *([a for half in both for a in split(half, 0.5, across=True)] for both in halves)
    )


def _module_list(
    genotype: Genotype, main: Network, inside: dict[int, Network], chosen: int | None
) -> Picture:
    if chosen is None:
        return label("Empty. Compress makes a module.")
    ecgp = cast(ECGP, genotype.representation)
    uses = Counter(unit.function for unit in main.values())
    # Wiring can tie a module's inputs together, which makes it something simpler there.
    wired = {call.module: call.name for call in modules.calls(genotype)}
    first = max(0, list(inside).index(chosen) - MAX_LISTED + 1)
    lines = []
    for function in list(inside)[first : first + MAX_LISTED]:
        program = ecgp.module_program(genotype, function)
        name = modules.name_of(program)
        if name == modules.OTHER and wired.get(function, name) not in (name, *modules.SIMPLE):
            name = f"{wired[function]} as wired"
        partial_name = name in modules.SIMPLE and len(program.outputs) > 1  # of one output only
        meaning = f"{name}, " * (name != modules.OTHER and not partial_name)
        heading = f"{module_name(function)}: {meaning}used {uses[function]}×"
        lines.append(label(heading, 14, style.INK, bold=function == chosen))
        formulas = _formulas(program)[: 3 if function == chosen else 0]
        lines += [label(shortened(formula, 40), 14) for formula in formulas]
    if len(inside) > MAX_LISTED:
        lines.append(label(f"{len(inside)} modules in all", 13))
    return stacked(*lines, gap=0)


def _formulas(program: Program) -> list[str]:
    written = list(program.interface.inputs)
    bracketed = list(written)
    for _, function, operands in program.steps():
        text = shortened(function.template.format(*(bracketed[k] for k in operands)), 60)
        written.append(text)
        bracketed.append(f"({text})" if function.template.startswith(("{0}", "(")) else text)
    outputs = zip(program.interface.outputs, program.outputs, strict=True)
    return [f"{name} = {written[slot]}" for name, slot in outputs]
