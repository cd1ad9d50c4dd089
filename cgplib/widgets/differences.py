"""Which units an ECGP operator changed. Renumbering alone is no change."""

from __future__ import annotations

from typing import cast

from cgplib.display.network import Network, Unit, networks, nodes_of
from cgplib.representations import ECGP, Genotype
from cgplib.representations.ecgp.structure import Graph, Link

Marks = tuple[list[int], list[int]]  # addresses to highlight, before and after


def in_main_graph(before: Genotype, after: Genotype) -> Marks:
    (old, _), (new, _) = networks(before), networks(after)
    extra = len(nodes_of(old)) - len(nodes_of(new))
    if extra:  # compress or expand: a span of nodes, and the module for it
        shared = min(nodes_of(old), nodes_of(new), key=len)
        start = next((a for a in shared if _outside(old[a]) != _outside(new[a])), shared[-1])
        old_span, new_span = (range(start, start + 1 + max(0, n)) for n in (extra, -extra))
        return list(old_span), list(new_span)
    return _changed(old, new), _changed(old, new)


def in_module(before: Genotype, after: Genotype, function: int) -> Marks:
    """An input or output that came or went, and whatever was wired anew."""
    old, new = (networks(each)[1][function] for each in (before, after))
    if len(old) < len(new):
        added, rewired = in_module(after, before, function)
        return rewired, added
    if len(old) == len(new):
        return _changed(old, new), _changed(old, new)
    gone = _port_removed(before, after, function)

    def renumbered(address: int) -> int:
        return -1 if address == gone else address - (address > gone)

    rewired = [
        address
        for address, unit in old.items()
        if address != gone
        and new[renumbered(address)].links != tuple((renumbered(s), p) for s, p in unit.links)
    ]
    return [gone, *rewired], [*map(renumbered, rewired)]


def _outside(unit: Unit) -> tuple:
    """All but a module's number, which falls when an earlier module is dropped."""
    return unit.tag, unit.links, unit.ports


def _changed(old: Network, new: Network) -> list[int]:
    return [a for a in old if (old[a].label, old[a].links) != (new[a].label, new[a].links)]


def _port_removed(before: Genotype, after: Genotype, function: int) -> int:
    """The address in the module of the input or output whose loss explains the most links.

    The later ports move up by one, so it is always the last name that disappears.
    """
    ecgp, index = cast(ECGP, before.representation), function - len(before.interface.functions) + 1
    old, new = ecgp.graphs(before), ecgp.graphs(after)
    module, lost_input = old[index], old[index].inputs > new[index].inputs

    def without_input(graph: Graph, gone: int) -> list[Link | None]:
        links = [
            link
            for node in graph.nodes
            for k, link in enumerate(node.links)
            if (node.function, k) != (function, gone)
        ] + list(graph.outputs)
        inside = graph is module
        return [None if inside and s == gone else (s - (inside and s > gone), p) for s, p in links]

    def without_output(graph: Graph, gone: int) -> list[Link | None]:
        calls = {a for a, node in enumerate(graph.nodes, graph.inputs) if node.function == function}
        links = _links(graph)
        if graph is module:
            del links[gone - len(graph.outputs)]
        return [
            None if s in calls and p == gone else (s, p - (s in calls and p > gone))
            for s, p in links
        ]

    def unexplained(gone: int) -> tuple[int, int]:
        """The links that are not as they should be, and those that had to be redrawn."""
        without = without_input if lost_input else without_output
        expected = [link for graph in old for link in without(graph, gone)]
        found = [link for graph in new for link in _links(graph)]
        wrong = sum(a not in (b, None) for a, b in zip(expected, found, strict=False))
        return wrong, expected.count(None)

    ports = range(module.inputs if lost_input else len(module.outputs))
    first = 0 if lost_input else module.inputs + len(module.nodes)
    return first + min(reversed(ports), key=unexplained)


def _links(graph: Graph) -> list[Link]:
    return [*(link for node in graph.nodes for link in node.links), *graph.outputs]
