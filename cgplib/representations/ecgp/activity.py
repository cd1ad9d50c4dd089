"""Which nodes of an ECGP genotype are active, for drawing it and for describing its modules."""

from collections.abc import Iterable, Sequence

from cgplib.program import Interface
from cgplib.representations.ecgp.structure import Graph, Link

# For each function and each of its outputs, the inputs that the output depends on.
Needs = dict[tuple[int, int], set[int]]


def inputs_needed(interface: Interface, modules: Sequence[Graph], whole: bool = False) -> Needs:
    """With `whole`, asking for one output of a module runs them all."""
    needs = {(k, 0): set(range(f.arity)) for k, f in enumerate(interface.functions)}
    numbered = enumerate(modules, len(interface.functions))
    for function, module in sorted(numbered, key=lambda pair: pair[1].level):
        for port, link in enumerate(module.outputs):
            found = reached(module, module.outputs if whole else [link], needs)
            needs[function, port] = {k for k in found if k < module.inputs}
    return needs


def reached(graph: Graph, outputs: Iterable[Link], needs: Needs) -> dict[int, set[int]]:
    """The sources behind these outputs, each with those of its ports that are read."""
    found: dict[int, set[int]] = {}
    waiting = list(outputs)
    while waiting:
        source, port = waiting.pop()
        if port not in found.setdefault(source, set()):
            found[source].add(port)
            if source >= graph.inputs:
                node = graph.nodes[source - graph.inputs]
                waiting += [node.links[k] for k in needs[node.function, port]]
    return found
