"""An ECGP genotype in the paper's terms, for reading, drawing and writing by hand.

Its genes are the main graph and then each module, each as

    inputs, nodes, outputs, level, flat size,
    for each node: function, type, number of links, (source, output) for each link,
    (source, output) for each output

Sources count the graph's inputs first and then its nodes. Functions count the primitives first
and then the modules. The main graph's level and flat size are 0.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from cgplib.representations.ecgp import genotype as layout
from cgplib.representations.ecgp.module_operators import FEWEST_INPUTS, FEWEST_OUTPUTS, most_outputs

Link = tuple[int, int]  # a source, and which of its outputs
HEADER_GENES, NODE_GENES, LINK_GENES = 5, 3, 2  # the numbers that start a graph, a node, a link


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
        numbers = take(LINK_GENES * count)
        return tuple(zip(numbers[::2], numbers[1::2], strict=True))

    def node() -> Node:
        function, kind, count = take(NODE_GENES)
        return Node(function, kind, links(count))

    graphs = []
    for inputs in stream:
        nodes, outputs, level, flat_size = take(HEADER_GENES - 1)
        graphs.append(
            Graph(inputs, tuple(node() for _ in range(nodes)), links(outputs), level, flat_size)
        )
    return graphs


def read(ecgp: Any, packed: np.ndarray) -> list[Graph]:
    """The main graph and then the modules of a genotype as kernels hold it."""

    def links(genes: list[int]) -> tuple[Link, ...]:
        return tuple(divmod(gene, 1 << layout.PORT_BITS) for gene in genes if gene != layout.EMPTY)

    def graph(number: int) -> Graph:
        view = layout.any_graph(ecgp, packed, number)
        inputs, count, _, level, flat_size, *_ = view.header.tolist()
        parts = view.functions[:count].tolist(), view.types.tolist(), view.node_inputs.T.tolist()
        nodes = tuple(Node(f, kind, links(genes)) for f, kind, genes in zip(*parts, strict=False))
        return Graph(inputs, nodes, links(view.outputs.tolist()), level, flat_size)

    main = int(packed[layout.FUNCTIONS])
    return [graph(number) for number in (main, *range(ecgp.primitives, main))]


def write(ecgp: Any, graphs: Sequence[Graph]) -> np.ndarray:
    if fault := next(faults(ecgp, graphs), None):
        raise ValueError(f"not a valid ECGP genotype: {fault}")
    main, *modules = graphs
    functions = [*(_primitive(ecgp, k) for k in range(ecgp.primitives)), *modules]
    widest, count = max(function.inputs for function in functions), len(functions)
    length = layout.place_of(ecgp, count) + layout.graph_length(ecgp.nodes, ecgp.outputs, widest)
    packed = np.full(length, layout.EMPTY, np.uint32)
    packed[: layout.FIRST_GRAPH] = length, count
    uses = Counter(node.function for node in main.nodes)
    for number, graph in enumerate([*functions, main._replace(level=0, flat_size=0)]):
        counts = graph.inputs, len(graph.nodes), len(graph.outputs), graph.level, graph.flat_size
        header = packed[layout.place_of(ecgp, number) :][: layout.HEADER_LENGTH]
        header[:] = *counts, widest if number == count else ecgp.module_rows, uses[number]
        view = layout.any_graph(ecgp, packed, number)
        view.outputs[: len(graph.outputs)] = [layout.link(*each) for each in graph.outputs]
        for k, node in enumerate(graph.nodes):
            view.functions[k], view.types[k] = node.function, node.type
            view.node_inputs[: len(node.links), k] = [layout.link(*each) for each in node.links]
    return packed


def _primitive(ecgp: Any, function: int) -> Graph:
    """As a module of one node."""
    node = Node(function, layout.PRIMITIVE, tuple((k, 0) for k in range(ecgp.arity)))
    return Graph(ecgp.arity, (node,), ((ecgp.arity, 0),), level=0, flat_size=1)


def faults(ecgp: Any, graphs: Sequence[Graph]) -> Iterator[str]:
    """Each rule of section IV that the graphs break. Only the first is sure to make sense."""
    main, *modules = graphs
    functions = [_primitive(ecgp, 0)] * ecgp.primitives + modules
    if (main.inputs, len(main.outputs)) != (ecgp.inputs, ecgp.outputs) or not main.nodes:
        yield f"it needs {ecgp.inputs} inputs, {ecgp.outputs} outputs and at least one node"
    if len(functions) > ecgp.max_functions:
        yield f"it has more than {ecgp.max_functions - ecgp.primitives} modules"
    for k, graph in enumerate(graphs):
        name = f"module {ecgp.primitives + k - 1}" if k else "the main graph"
        ports = [1] * min(graph.inputs, max(ecgp.inputs, ecgp.arity * ecgp.most_outputs))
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


def _within_bounds(ecgp: Any, module: Graph, inner: list[Graph]) -> bool:
    most = most_outputs(len(inner), module.level)
    return (
        2 <= len(inner) <= ecgp.max_module_size
        and max(graph.level for graph in inner) < module.level <= ecgp.depth
        and FEWEST_INPUTS <= module.inputs <= ecgp.arity * most
        and FEWEST_OUTPUTS <= len(module.outputs) <= most
        and sum(graph.flat_size for graph in inner) <= module.flat_size <= ecgp.max_flat_size
    )
