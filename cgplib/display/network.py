"""What a drawing shows of any program or genotype: units, and the links between them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cgplib.program import Interface, Program
from cgplib.representations import ECGP, LGP, Genotype
from cgplib.representations.ecgp.activity import inputs_needed, reached
from cgplib.representations.ecgp.structure import Graph, Link
from cgplib.representations.ecgp.whole_module import runs_whole_modules

Drawable = Program | Genotype
NUMERALS = ("0", "I", "II")  # the paper's names for the node types


@dataclass(frozen=True)
class Unit:
    kind: str  # "input", "node", "module" or "output"
    label: str
    links: tuple[Link, ...] = ()
    active: bool = False
    live: frozenset[int] = frozenset()  # the links that an output depends on
    ports: int = 1
    tag: str = ""  # its address, as genes give it
    function: int = -1
    reached: bool = True  # False while decoding has yet to come to it

    @property
    def lit(self) -> bool:
        return self.active and self.reached


Network = dict[int, Unit]  # by address; the outputs come last


def genotype_of(thing: Drawable) -> Genotype | None:
    if not isinstance(thing, Drawable):
        raise TypeError(f"give a program or a genotype, such as run.program, not {thing!r}")
    return thing if isinstance(thing, Genotype) else thing.genotype


def program_of(thing: Drawable) -> Program:
    return thing.program if isinstance(thing, Genotype) else thing


def module_name(function: int) -> str:
    return f"M{function}"


def terminal_names(interface: Interface) -> list[str]:
    return [*interface.inputs, *(f"{constant:.4g}" for constant in interface.constants)]


def networks(thing: Drawable) -> tuple[Network, dict[int, Network]]:
    """The main graph, and for ECGP each module under its function number."""
    genotype = genotype_of(thing)
    if genotype is not None and isinstance(genotype.representation, ECGP):
        return _embedded(genotype.representation, genotype)
    program = program_of(thing)
    active, interface = program.active(), program.interface
    network = {
        slot: Unit("input", name, active=slot in active, tag=str(slot))
        for slot, name in enumerate(terminal_names(interface))
    }
    tags = {}
    if genotype is not None and isinstance(genotype.representation, LGP):
        targets = [f"r{line.target}" for line in genotype.representation.instructions(genotype)]
        tags = dict(enumerate([""] * (interface.terminals + 1) + targets))
        network = {slot: replace(unit, tag="") for slot, unit in network.items()}
    for slot, function, operands in program.steps():
        kind, name = ("node", function.name) if operands else ("input", function.template)
        links = tuple((operand, 0) for operand in operands)
        live = frozenset(range(len(links)) if slot in active else ())
        network[slot] = Unit(kind, name, links, slot in active, live, tag=tags.get(slot, str(slot)))
    _add_outputs(network, interface.outputs, [(slot, 0) for slot in program.outputs.tolist()])
    return network, {}


def module_network(genotype: Genotype, function: int) -> Network:
    _, modules = networks(genotype)
    if function not in modules:
        raise ValueError(f"the genotype has no module {function}; it has {list(modules)}")
    return modules[function]


def _add_outputs(network: Network, names: Iterable[str], links: Sequence[Link]) -> None:
    for name, link in zip(names, links, strict=True):
        network[len(network)] = Unit("output", name, (link,), True, frozenset([0]))


def _embedded(ecgp: ECGP, genotype: Genotype) -> tuple[Network, dict[int, Network]]:
    interface, (main, *modules) = genotype.interface, ecgp.graphs(genotype)
    first = len(interface.functions)
    needs = inputs_needed(interface, modules, runs_whole_modules(ecgp, interface))

    def network_of(graph: Graph, inputs: Iterable[str], outputs: Iterable[str]) -> Network:
        found = reached(graph, graph.outputs, needs)
        network = {
            k: Unit("input", name, active=k in found, tag=str(k)) for k, name in enumerate(inputs)
        }
        for k, (function, kind, links) in enumerate(graph.nodes, graph.inputs):
            live = frozenset().union(*(needs[function, port] for port in found.get(k, ())))
            state = k in found, live
            if kind:
                ports, tag = len(modules[function - first].outputs), f"{k} · {NUMERALS[kind]}"
                name = module_name(function)
                network[k] = Unit("module", name, links, *state, ports, tag, function)
            else:
                primitive = interface.functions[function]
                links = links[: primitive.arity]
                network[k] = Unit("node", primitive.name, links, *state, tag=str(k))
        _add_outputs(network, outputs, graph.outputs)
        return network

    return network_of(main, terminal_names(interface), interface.outputs), {
        function: network_of(
            module,
            (f"i{k}" for k in range(module.inputs)),
            (f"o{k}" for k in range(len(module.outputs))),
        )
        for function, module in enumerate(modules, first)
    }


def nodes_of(network: Network) -> list[int]:
    return [address for address, unit in network.items() if unit.kind in ("node", "module")]


def without_inactive(network: Network) -> Network:
    """Only what the outputs depend on. A module keeps its idle inputs, unconnected."""
    return {address: unit for address, unit in network.items() if unit.active}


def decoding_steps(thing: Drawable) -> list[set[int]]:
    """The addresses whose genes have been read after each step of decoding.

    Each output is followed in turn, back to the inputs or to nodes that were read before.
    """
    network, _ = networks(thing)
    steps: list[set[int]] = []
    read: set[int] = set()
    for output in (address for address, unit in network.items() if unit.kind == "output"):
        newest = {output}
        while newest:
            steps.append(read := read | newest)
            newest = {a for a in _sources(network, newest) - read if network[a].kind != "input"}
    return steps


def _sources(network: Network, readers: set[int]) -> set[int]:
    return {network[reader].links[k][0] for reader in readers for k in network[reader].live}


def as_far_as(network: Network, known: set[int]) -> Network:
    """The network midway through decoding: what has not been reached yet looks inactive."""
    reached = known | _sources(network, known)
    return {
        a: replace(unit, reached=a in reached, live=unit.live if a in known else frozenset())
        for a, unit in network.items()
    }
