"""A genotype as a strip of genes, grouped by node, output or instruction."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import chain, groupby, islice, repeat
from math import fsum
from typing import NamedTuple

from cgplib.display import style
from cgplib.display.network import (
    NUMERALS,
    Network,
    as_far_as,
    module_name,
    module_network,
    networks,
)
from cgplib.display.shapes import (
    Box,
    Picture,
    Spot,
    Text,
    flowed,
    label,
    shortened,
    stacked,
    text_width,
)
from cgplib.representations import ECGP, LGP, Genotype
from cgplib.representations.ecgp.structure import Graph

MAX_GROUPS = 60  # of a longer genotype, the first and the last are drawn


class Group(NamedTuple):
    address: int
    cells: list[str]
    caption: str
    active: bool
    kind: str  # as in Unit, or "header"


def groups_of(
    genotype: Genotype, module: int | None = None, known: set[int] | None = None
) -> list[Group]:
    representation, (network, modules) = genotype.representation, networks(genotype)
    network = network if module is None else module_network(genotype, module)
    if known is not None:
        network = as_far_as(network, known)
    if isinstance(representation, LGP):
        return list(_instructions(genotype, representation, network))
    if isinstance(representation, ECGP):
        main, *graphs = representation.graphs(genotype)
        if module is None:
            return list(_pairs(main, network))
        graph = graphs[list(modules).index(module)]
        sizes = module, graph.inputs, len(graph.nodes), len(graph.outputs)
        header = Group(-1, [*map(str, sizes)], f"{module_name(module)} header", True, "header")
        return [header, *_pairs(graph, network)]
    genes, width = map(str, genotype.genes.tolist()), 1 + genotype.interface.arity
    return [
        _group(network, address, list(islice(genes, 1 if unit.kind == "output" else width)))
        for address, unit in network.items()
        if unit.kind != "input"
    ]


def _group(network: Network, address: int, cells: list[str]) -> Group:
    unit = network[address]
    caption = unit.label if unit.kind == "output" else f"{address} {unit.label}"
    return Group(address, cells, caption, unit.lit, unit.kind)


def _pairs(graph: Graph, network: Network) -> Iterator[Group]:
    """In ECGP a gene is two numbers: function and type, or source and which of its outputs."""
    for address, (function, kind, links) in enumerate(graph.nodes, graph.inputs):
        cells = [f"{function}:{NUMERALS[kind]}", *(f"{source}:{port}" for source, port in links)]
        yield _group(network, address, cells)
    for address, (source, port) in enumerate(graph.outputs, graph.inputs + len(graph.nodes)):
        yield _group(network, address, [f"{source}:{port}"])


def _instructions(genotype: Genotype, lgp: LGP, network: Network) -> Iterator[Group]:
    bits, end = "".join(map(str, genotype.genes.tolist())), 0
    function, register, terminal = lgp.widths(genotype.interface)
    for address, line in enumerate(lgp.instructions(genotype), genotype.interface.terminals + 1):
        # Bits that were passed over share the function's cell.
        cuts = [end, line.bits.start + function, line.bits.start + function + register]
        for _ in range(lgp.sources):
            cuts.append(cuts[-1] + 1 + (terminal if bits[cuts[-1]] == "1" else register))
        cells = [bits[a:b] for a, b in zip(cuts, cuts[1:], strict=False)]
        yield Group(address, cells, str(line), network[address].active, "node")
        end = line.bits.stop
    if bits[end:]:
        yield Group(-1, [bits[end:]], "left over", False, "header")


def strip_picture(
    genotype: Genotype,
    *,
    module: int | None = None,
    before: Genotype | None = None,
    marked: Collection[int] = (),
    known: set[int] | None = None,
    only: Collection[int] | None = None,
    around: int | None = None,
    width: float = 880,
) -> Picture:
    """The options are those of `draw_genes`."""
    groups = groups_of(genotype, module, known)
    changed = changes(groups, before, module) if before else {}
    groups = [group for group in groups if only is None or group.address in only]
    pictures = []
    for is_shown, run in groupby(range(len(groups)), _shown(groups, around).__contains__):
        part = [groups[k] for k in run]
        if is_shown:
            pictures += [_cells(g, changed.get(g.address, ()), g.address in marked) for g in part]
        else:
            pictures.append(stacked(Picture(1, 1), label(f"… {len(part):,} more …"), gap=2))
    return flowed(pictures, width, gap=8)


def _shown(groups: list[Group], around: int | None) -> set[int]:
    """The first groups and the last, and the run of them that holds the address `around`."""
    half, count = MAX_GROUPS // 2, len(groups)
    start = next((k - k % half for k, group in enumerate(groups) if group.address == around), 0)
    return {*range(half), *range(start, start + half), *range(count - half, count)}


def changes(
    groups: list[Group], before: Genotype, module: int | None = None
) -> dict[int, list[int]]:
    """For each group, the cells that differ from the earlier genotype's."""
    if isinstance(before.representation, LGP):  # one bit can move every later boundary
        bits = map(str, before.genes.tolist())
        old = [["".join(islice(bits, len(cell))) for cell in group.cells] for group in groups]
    else:
        old = [group.cells for group in groups_of(before, module)]
    return {
        group.address: [k for k, cell in enumerate(group.cells) if was[k : k + 1] != [cell]]
        for group, was in zip(groups, chain(old, repeat([])), strict=False)
    }


def _cells(group: Group, changed: Collection[int], marked: bool) -> Picture:
    widths = [max(22, text_width(cell) + 7) for cell in group.cells]
    total = fsum(widths)  # `sum` rounds differently from one Python version to the next
    caption = shortened(group.caption, 26)
    picture = Picture(max(total, text_width(caption, 11.5) * 0.92), 43)
    x = left = (picture.width - total) / 2
    ink, edge = (style.INK, style.INK) if group.active else (style.GREY, style.FAINT)
    head = {"node": style.PALE_BLUE, "module": style.PALE_GREEN}.get(group.kind)
    if marked:
        picture.add(Box(x - 3.5, -3.5, total + 7, 33, style.ORANGE, radius=3))
    fill = style.WHITE if group.active else style.PALE_GREY
    picture.add(Box(x, 0, total, 26, fill))
    for k, (cell, width) in enumerate(zip(group.cells, widths, strict=True)):
        if k in changed or (k == 0 and head and group.active):
            picture.add(Box(x, 0, width, 26, style.ORANGE if k in changed else str(head)))
        new = k in changed
        picture.add(Text(x + width / 2, 13, cell, 14, style.INK if new else ink, bold=new))
        name = f"{caption}, gene {k + 1}: {cell}"
        picture.spots.append(Spot(Box(x, 0, width, 26), group.address, str(k), name))
        x += width
    line = 2.4 if group.kind == "module" else 1.1
    picture.add(Box(left, 0, total, 26, edge=edge, line=line))
    picture.add(Text(picture.width / 2, 37, caption, 11.5, ink))
    return picture
