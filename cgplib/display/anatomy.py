"""One node under the magnifying glass: what each of its numbers means."""

from dataclasses import replace

from cgplib.display import style
from cgplib.display.graph import network_picture
from cgplib.display.network import networks, nodes_of
from cgplib.display.shapes import Box, Picture, Text
from cgplib.display.strip import groups_of
from cgplib.representations import LGP, Genotype

CELL, HEIGHT = 74, 44


def node_picture(genotype: Genotype, address: int) -> Picture:
    """The genes of a CGP, DCG or ECGP node, each labelled, beside the node that they encode."""
    network, _ = networks(genotype)
    if isinstance(genotype.representation, LGP) or address not in nodes_of(network):
        raise ValueError(f"this genotype has no node at address {address}")
    genes = next(group.cells for group in groups_of(genotype) if group.address == address)
    picture, x = Picture(), 0.0
    for k, gene in enumerate(genes):
        numbers = gene.split(":")
        width = CELL * len(numbers)
        picture.add(
            Box(x, 24, width, HEIGHT, style.WHITE if k else style.PALE_BLUE, style.INK, 1.5)
        )
        picture.add(Text(x + width / 2, 10, f"input {k}" if k else "function", bold=True))
        meanings = ("source", "its output") if k else ("number", "node type")
        for number, meaning in zip(numbers, meanings, strict=False):
            picture.add(Text(x + CELL / 2, 24 + HEIGHT / 2, number, 22))
            picture.add(Text(x + CELL / 2, 38 + HEIGHT, meaning, 13, style.GREY))
            x += CELL
    node = network[address]
    around = {s: replace(network[s], links=()) for s, _ in sorted(node.links)}
    picture.paste(network_picture(around | {address: node}), x + 40, 0)
    return picture
