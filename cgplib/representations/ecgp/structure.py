"""An ECGP genotype in the paper's terms, for reading, drawing and writing by hand.

Its genes are the main graph and then each module, each as

    inputs, nodes, outputs, level, flat size,
    for each node: function, type, number of links, (source, output) for each link,
    (source, output) for each output

Sources count the graph's inputs first and then its nodes. Functions count the primitives first
and then the modules. The main graph's level and flat size are 0.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from cgplib.engine import State
from cgplib.representations.ecgp import layout
from cgplib.representations.ecgp.layout import HEADER, HEADS, MODULES, NODE_GENES
from cgplib.representations.ecgp.offspring import open_genotype

Link = tuple[int, int]  # a source, and which of its outputs


class Node(NamedTuple):
    function: int
    type: int  # 0: a primitive; 1: a module where compress made it; 2: a module reused
    links: tuple[Link, ...]


class Graph(NamedTuple):
    inputs: int
    nodes: tuple[Node, ...]
    outputs: tuple[Link, ...]
    level: int = 0  # 1 for a module of primitives, 2 for one that may hold those, ...
    flat_size: int = 0  # the most primitives that a module may stand for


def genes_of(graphs: Sequence[Graph]) -> np.ndarray:
    genes = []
    for inputs, nodes, outputs, level, flat_size in graphs:
        genes += [inputs, len(nodes), len(outputs), level, flat_size]
        for function, kind, links in nodes:
            genes += [function, kind, len(links), *chain(*links)]
        genes += chain(*outputs)
    return np.array(genes, np.int64)


def graphs_of(genes: np.ndarray) -> list[Graph]:
    stream = iter(genes.tolist())

    def take(count: int) -> list[int]:
        taken = list(islice(stream, count))
        if len(taken) < count:
            raise ValueError("the genes end in the middle of a graph")
        return taken

    def links(count: int) -> tuple[Link, ...]:
        numbers = take(2 * count)
        return tuple(zip(numbers[::2], numbers[1::2], strict=True))

    def node() -> Node:
        function, kind, count = take(3)
        return Node(function, kind, links(count))

    graphs = []
    for inputs in stream:
        nodes, outputs, level, flat_size = take(4)
        graphs.append(
            Graph(inputs, tuple(node() for _ in range(nodes)), links(outputs), level, flat_size)
        )
    return graphs


def _positions(ecgp: State, modules: int) -> list[int]:
    """Where the main graph lies, and then each module."""
    return [layout.module_at(ecgp, ecgp.primitives + k) for k in (modules, *range(modules))]


def read(ecgp: State, packed: np.ndarray) -> list[Graph]:
    g = packed.tolist()

    def graph(at: int) -> Graph:
        inputs, count, outputs, level, flat_size = g[at : at + HEADS]

        def link(gene: int) -> Link:
            source, port = divmod(gene, layout.link(ecgp, 1, 0))
            return source if source < inputs else source - ecgp.first_node + inputs, port

        def node(index: int) -> Node:
            head = g[layout.head_at(g, at, index)]
            function, original = int(layout.function_in(head)), layout.is_original(head)
            places = range(layout.about(ecgp, g, at, index, layout.INPUTS))
            links = tuple(link(g[layout.link_at(g, at, index, k)]) for k in places)
            return Node(function, 0 if function < ecgp.primitives else 1 if original else 2, links)

        ports = tuple(map(link, g[at + HEADER : at + HEADER + outputs]))
        return Graph(inputs, tuple(map(node, range(count))), ports, level, flat_size)

    return [graph(at) for at in _positions(ecgp, g[MODULES])]


def write(ecgp: State, graphs: Sequence[Graph]) -> np.ndarray:
    if fault := next(faults(ecgp, graphs), None):
        raise ValueError(f"not a valid ECGP genotype: {fault}")
    main, *modules = graphs
    positions = _positions(ecgp, len(modules))
    g = [0] * (positions[0] + ecgp.main_length)
    open_genotype(ecgp, g, len(modules))
    graphs = [main._replace(level=0, flat_size=0), *modules]
    for at, (inputs, nodes, outputs, *bounds) in zip(positions, graphs, strict=True):
        g[at : at + HEADS] = inputs, len(nodes), len(outputs), *bounds
    layout.fit_main(ecgp, g)
    for at, graph in zip(positions, graphs, strict=True):
        g[at + HEADER : at + HEADER + len(graph.outputs)] = _packed(ecgp, graph, graph.outputs)
        for node, (function, kind, links) in enumerate(graph.nodes):
            ports = g[layout.module_at(ecgp, function) + layout.OUTPUTS]
            g[layout.head_at(g, at, node)] = layout.head(function, kind == 1) + 2 * ports
            for k, gene in enumerate(_packed(ecgp, graph, links)):
                g[layout.link_at(g, at, node, k)] = gene
    g[NODE_GENES] = sum(1 + len(node.links) for node in main.nodes)
    return np.array(g, np.uint32)


def _packed(ecgp: State, graph: Graph, links: Sequence[Link]) -> list[int]:
    gap = ecgp.first_node - graph.inputs
    return [layout.link(ecgp, s + gap * (s >= graph.inputs), port) for s, port in links]


def faults(ecgp: State, graphs: Sequence[Graph]) -> Iterator[str]:
    """Each rule of section IV that the graphs break. Only the first is sure to make sense."""
    main, *modules = graphs
    primitive = Graph(ecgp.arity, (), ((0, 0),), 0, 1)
    functions = [primitive] * ecgp.primitives + modules
    if (main.inputs, len(main.outputs)) != (ecgp.inputs, len(ecgp.ending)) or not main.nodes:
        yield f"it needs {ecgp.inputs} inputs, {len(ecgp.ending)} outputs and at least one node"
    if len(modules) > ecgp.max_modules:
        yield f"it has more than {ecgp.max_modules} modules"
    for k, graph in enumerate(graphs):
        name = f"module {ecgp.primitives + k - 1}" if k else "the main graph"
        ports = [1] * min(graph.inputs, ecgp.first_node)
        for function, kind, links in graph.nodes:
            where = f"node {len(ports)} of {name}"
            if function >= len(functions) or kind not in (
                (1, 2) if functions[function].level else (0,)
            ):
                yield f"{where} has an unknown function, or the wrong type for it"
            if len(links) != functions[function].inputs:
                yield f"{where} needs {functions[function].inputs} links"
            if any(source >= len(ports) or port >= ports[source] for source, port in links):
                yield f"{where} reads something that does not come before it"
            ports.append(len(functions[function].outputs))
        first = graph.inputs if k else 0
        if any(not first <= s < len(ports) or port >= ports[s] for s, port in graph.outputs):
            yield f"an output of {name} reads something that it may not"
        if k and not _within_bounds(ecgp, graph, [functions[n.function] for n in graph.nodes]):
            yield f"{name} is outside the bounds on its nodes, inputs, outputs, level or flat size"

    def expanded(graph: Graph) -> int:
        return sum(expanded(functions[n.function]) if n.type == 1 else 1 for n in graph.nodes)

    if expanded(main) > ecgp.nodes:
        yield f"with its type I nodes expanded it has more than {ecgp.nodes} nodes"


def _within_bounds(ecgp: State, module: Graph, inner: list[Graph]) -> bool:
    most_outputs = len(inner) * module.level
    return (
        2 <= len(inner) <= ecgp.max_module_size
        and max(graph.level for graph in inner) < module.level <= ecgp.depth
        and 2 <= module.inputs <= ecgp.arity * most_outputs
        and 1 <= len(module.outputs) <= most_outputs
        and sum(graph.flat_size for graph in inner) <= module.flat_size <= ecgp.max_flat_size
    )
