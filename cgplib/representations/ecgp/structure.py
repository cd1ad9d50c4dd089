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
from cgplib.representations.ecgp.layout import EMPTY, HEADER, MAIN, MODULES, PORTS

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
    return [MAIN, *(layout.module_at(ecgp, ecgp.primitives + k) for k in range(modules))]


def read(ecgp: State, packed: np.ndarray) -> list[Graph]:
    g = packed.tolist()

    def graph(at: int) -> Graph:
        inputs, count, outputs, level, flat_size = g[at : at + HEADER]

        def links(start: int, count: int) -> tuple[Link, ...]:
            pairs = (divmod(gene, PORTS) for gene in g[start : start + count] if gene != EMPTY)
            return tuple((s if s < inputs else s - ecgp.first_node + inputs, p) for s, p in pairs)

        nodes = []
        for place in (layout.node_at(ecgp, at, node) for node in range(count)):
            function, original = int(layout.function_in(g[place])), layout.is_original(g[place])
            kind = 0 if function < ecgp.primitives else 1 if original else 2
            nodes.append(Node(function, kind, links(place + 1, ecgp.width - 1)))
        bounds = (0, 0) if at == MAIN else (level, flat_size)
        return Graph(inputs, tuple(nodes), links(layout.node_at(ecgp, at, count), outputs), *bounds)

    return [graph(at) for at in _positions(ecgp, g[MODULES])]


def write(ecgp: State, graphs: Sequence[Graph]) -> np.ndarray:
    if fault := next(faults(ecgp, graphs), None):
        raise ValueError(f"not a valid ECGP genotype: {fault}")
    g = np.full(layout.module_at(ecgp, ecgp.primitives + len(graphs) - 1), EMPTY, np.uint32)
    layout.set_module_count(ecgp, g, len(graphs) - 1)
    for at, graph in zip(_positions(ecgp, len(graphs) - 1), graphs, strict=True):
        words = [graph.inputs, len(graph.nodes), len(graph.outputs), graph.level, graph.flat_size]
        for function, kind, links in graph.nodes:
            words += [layout.head(function, kind == 1), *_packed(ecgp, graph, links)]
            words += [EMPTY] * (ecgp.width - 1 - len(links))
        words += _packed(ecgp, graph, graph.outputs)
        g[at : at + len(words)] = words
    return g


def _packed(ecgp: State, graph: Graph, links: Sequence[Link]) -> list[int]:
    gap = ecgp.first_node - graph.inputs
    return [layout.link(source + gap * (source >= graph.inputs), port) for source, port in links]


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
