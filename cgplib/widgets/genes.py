"""A genotype's genes as a person would name them, each with the values that it may take."""

from __future__ import annotations

from dataclasses import dataclass

from cgplib.display.network import Network, networks
from cgplib.display.strip import groups_of
from cgplib.representations import ECGP, LGP, Genotype
from cgplib.representations.ecgp.structure import HEADER_GENES, LINK_GENES, NODE_GENES, Link
from cgplib.representations.genes import FixedGenes


@dataclass(frozen=True)
class Gene:
    name: str
    address: int  # of the node, output or instruction that it belongs to
    position: int  # in `genotype.genes`
    role: str  # "function", "link", "bit", or in ECGP "pair" and "module"
    spot: str  # what pictures call it, as `Spot.gene`


def genes_of(genotype: Genotype) -> list[Gene]:
    representation, interface = genotype.representation, genotype.interface
    if isinstance(representation, LGP):
        owners = [group.address for group in groups_of(genotype) for _ in "".join(group.cells)]
        return [
            Gene(f"bit {bit}", owner, bit, "bit", f"bit {bit}") for bit, owner in enumerate(owners)
        ]
    network, _ = networks(genotype)
    position, head, link, role = 0, 1, 1, "link"
    if isinstance(representation, ECGP):
        position, head, link, role = HEADER_GENES, NODE_GENES, LINK_GENES, "pair"
    genes = []
    for address, unit in network.items():
        if unit.kind == "output":
            genes.append(Gene(f"output {unit.label}", address, position, role, "0"))
            position += link
        elif unit.kind != "input":
            module = unit.kind == "module"
            kind = "module" if module else "function"
            genes.append(Gene(f"node {address}, function", address, position, kind, "0"))
            position += head
            for k in range(1, 1 + (len(unit.links) if module else interface.arity)):
                genes.append(Gene(f"node {address}, input {k}", address, position, role, str(k)))
                position += link
    return genes


def value_of(genotype: Genotype, gene: Gene) -> tuple[int, ...]:
    return tuple(genotype.genes[gene.position : gene.position + 1 + (gene.role == "pair")].tolist())


def with_value(genotype: Genotype, gene: Gene, value: tuple[int, ...]) -> Genotype:
    genes = genotype.genes
    genes[gene.position : gene.position + len(value)] = value
    return genotype.representation.genotype(genotype.interface, genes)


def choices(genotype: Genotype, gene: Gene) -> dict[str, tuple[int, ...]]:
    """The gene's possible values, by their meaning."""
    representation, interface = genotype.representation, genotype.interface
    if gene.role == "bit":
        return {"0": (0,), "1": (1,)}
    if gene.role == "function":
        return {f"{k}: {function.name}": (k,) for k, function in enumerate(interface.functions)}
    network, _ = networks(genotype)
    if gene.role == "module":  # another would need other genes too: that is the workbench's job
        return {network[gene.address].label: value_of(genotype, gene)}
    if isinstance(representation, FixedGenes):
        allowed = representation.alleles(interface, gene.position)
        return {f"{source}: {_source(network, source)}": (source,) for source in allowed}
    links: list[Link] = [
        (source, port)
        for source, unit in network.items()
        if source < gene.address and unit.kind != "output"
        for port in range(unit.ports)
    ]
    return {f"{source}:{port} {_source(network, source)}": (source, port) for source, port in links}


def _source(network: Network, address: int) -> str:
    unit = network[address]
    return unit.label if unit.kind == "input" else f"{unit.label} node"
