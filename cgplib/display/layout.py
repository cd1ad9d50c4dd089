"""Where units and wires go. Signals flow from left to right.

A wire that passes a column takes a waypoint in it, so that it never runs through a unit. All
readers of one signal share its waypoints, as in a circuit diagram.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, count
from math import fsum
from statistics import fmean
from typing import NamedTuple

from cgplib.display.network import Network, Unit, nodes_of

LANE = 9  # pixels between wires that run side by side
TERMINAL = 26  # the height of an input or output
LEFT, RIGHT = -1, 1


@dataclass(eq=False)
class Place:
    """Of a unit, or of a waypoint."""

    column: int
    height: float = 0
    y: float = 0
    pulls: list[tuple[Place, float]] = field(default_factory=list)  # a neighbour, and an offset

    @property
    def room(self) -> float:
        """Nodes have their address above them; inputs and outputs need less."""
        return self.height + (22 if self.height > TERMINAL else LANE)


class End(NamedTuple):
    place: Place
    side: int
    offset: float = 0  # below the middle


class Route(NamedTuple):
    """One link, from its source's port through waypoints to its reader's."""

    ends: list[End]
    active: bool
    delayed: bool  # it carries the value from the pass before
    reader: int
    operand: int  # which of the reader's links it is


def height_of(unit: Unit) -> float:
    if unit.kind in ("input", "output"):
        return TERMINAL
    return max(32, 14 * max(len(unit.links), unit.ports) + 8 * (unit.kind == "module"))


def port_offset(port: int, ports: int) -> float:
    return 14 * (port - (ports - 1) / 2)


def depths(network: Network) -> dict[int, int]:
    """Each unit's column: one past those that it reads, but for the links that close a cycle."""
    column: dict[int, int] = {}
    entered = set()
    waiting = sorted(network, key=lambda address: (network[address].active, address))
    while waiting:
        address = waiting[-1]
        read = [source for source, _ in network[address].links if source in network]
        if address not in entered:
            entered.add(address)
            waiting += sorted(set(read) - entered)
        elif waiting.pop() not in column:
            past = 1 + max((column.get(source, 0) for source in read), default=0)
            column[address] = 0 if network[address].kind == "input" else past
    return column


def _columns(network: Network, rows: int | None) -> dict[int, int]:
    nodes = nodes_of(network)
    if rows:
        column = dict.fromkeys(network, 0) | {a: 1 + k // rows for k, a in enumerate(nodes)}
    else:
        column = depths(network)
        # Inactive nodes move right, out of full columns, so that the picture stays low.
        room = max(3, round(len(nodes) ** 0.5))
        crowd = Counter(column[address] for address in nodes if network[address].active)
        for address in (address for address in nodes if not network[address].active):
            read = (column[s] for s, _ in network[address].links if s in network and s < address)
            column[address] = next(c for c in count(1 + max(read, default=0)) if crowd[c] < room)
            crowd[column[address]] += 1
    last = 1 + max((column[address] for address in nodes), default=0)
    return {a: last if unit.kind == "output" else column[a] for a, unit in network.items()}


def arrange(network: Network, rows: int | None) -> tuple[dict[int, Place], list[Route]]:
    """By depth; or, given `rows`, on the grid that the genotype describes."""
    columns = _columns(network, rows)
    places = {a: Place(columns[a], height_of(unit)) for a, unit in network.items()}
    routes, trunks = _routes(network, places)
    layers: dict[int, list[Place]] = defaultdict(list)
    for place in places.values():
        layers[place.column].append(place)
    if rows:
        _on_grid(layers, rows, trunks, places)
    else:
        for trunk in trunks.values():
            for place in trunk.values():
                layers[place.column].append(place)
        _untangle([layers[column] for column in sorted(layers)], routes)
    return places, routes


Trunks = dict[tuple[int, int, bool, int], dict[int, Place]]  # a signal's waypoint in each column


def _routes(network: Network, places: dict[int, Place]) -> tuple[list[Route], Trunks]:
    routes: list[Route] = []
    trunks: Trunks = defaultdict(dict)
    for address, unit in network.items():
        for k, (source, port) in enumerate(unit.links):
            if source not in network:
                continue
            start, stop, delayed = places[source].column, places[address].column, source >= address
            way = RIGHT if start < stop else LEFT
            ends = [End(places[source], RIGHT, port_offset(port, network[source].ports))]
            for column in range(start + 1, stop) if way == RIGHT else range(start, stop - 1, -1):
                waypoint = trunks[source, port, delayed, way].setdefault(column, Place(column))
                ends += [End(waypoint, -way), End(waypoint, way)]
            ends.append(End(places[address], LEFT, port_offset(k, len(unit.links))))
            routes.append(Route(ends, k in unit.live, delayed, address, k))
    return routes, trunks


def _untangle(layers: list[list[Place]], routes: list[Route]) -> None:
    """Sugiyama's method: sort each column by where its neighbours are, sweeping to and fro."""
    hops = dict.fromkeys(h for r in routes for h in zip(r.ends[::2], r.ends[1::2], strict=True))
    for a, b in hops:
        a.place.pulls.append((b.place, b.offset - a.offset))
        b.place.pulls.append((a.place, a.offset - b.offset))

    def wish(place: Place, side: int = 0) -> float:
        near = [p.y + dy for p, dy in place.pulls if (p.column - place.column) * side >= 0]
        return fmean(near) if near else place.y

    def slant() -> float:
        return fsum(abs(a.place.y + a.offset - b.place.y - b.offset) for a, b in hops)

    for layer in layers:
        _settle(layer, [0.0] * len(layer))
    tried = []
    for side in (LEFT, RIGHT, LEFT, RIGHT, LEFT, RIGHT, LEFT):
        for layer in layers[1:-1][::-side]:  # inputs and outputs keep their order
            layer.sort(key=lambda place: wish(place, side))
            _settle(layer, [wish(place, side) for place in layer])
        for layer in (layers[0], layers[-1]):
            _settle(layer, [wish(place) for place in layer])
        tried.append((slant(), [[(place, place.y) for place in layer] for layer in layers]))
    for layer, best in zip(layers, min(tried, key=lambda entry: entry[0])[1], strict=True):
        layer[:] = [place for place, _ in best]
        _settle(layer, [y for _, y in best])
    for layer in (layers + layers[::-1]) * 3:
        middle = fmean([place.y for place in layer if place.pulls] or [0])
        _settle(layer, [wish(place) if place.pulls else middle for place in layer])


def _settle(layer: list[Place], wishes: list[float]) -> None:
    """As near to the wishes as the order allows: places that would overlap move as one block."""
    ends = accumulate(place.room for place in layer)
    packed = [end - place.room / 2 for end, place in zip(ends, layer, strict=True)]
    blocks: list[tuple[float, float, int]] = []  # each one's shift, weight and size
    for place, wished, y in zip(layer, wishes, packed, strict=True):
        shift, weight, size = wished - y, 1 if place.pulls else 1e-3, 1  # loose places give way
        while blocks and blocks[-1][0] > shift:
            above, heavy, many = blocks.pop()
            shift = (shift * weight + above * heavy) / (weight + heavy)
            weight, size = weight + heavy, size + many
        blocks.append((shift, weight, size))
    shifts = [shift for shift, _, size in blocks for _ in range(size)]
    for place, y, shift in zip(layer, packed, shifts, strict=True):
        place.y = y + shift


def _on_grid(
    layers: dict[int, list[Place]], rows: int, trunks: Trunks, places: dict[int, Place]
) -> None:
    """Nodes keep their rows; wires take lanes in the channels above and below them."""
    first, *inner, last = (layers[column] for column in sorted(layers))
    channel_of = {place: row for layer in inner for row, place in enumerate(layer)}
    lanes: list[list[set[int]]] = [[] for _ in range(rows + 1)]  # the columns taken in each lane
    chosen = {}
    for signal, trunk in sorted(trunks.items(), key=lambda entry: len(entry[1])):
        source = places[signal[0]]
        if source in channel_of:
            near = [channel_of[source], channel_of[source] + 1]
        else:
            near = [first.index(source) * (rows + 1) // len(first)]
        free = (
            (
                next(
                    (k for k, taken in enumerate(lanes[c]) if not taken & set(trunk)), len(lanes[c])
                ),
                c,
            )
            for c in near
        )
        lane, channel = chosen[signal] = min(free)
        lanes[channel][lane:] = lanes[channel][lane:] or [set()]
        lanes[channel][lane] |= set(trunk)
    room = max(place.room for place in places.values()) + 8
    pitch = room + LANE * max(map(len, lanes[1:-1]), default=0)
    for place, row in channel_of.items():
        place.y = row * pitch
    for signal, (lane, channel) in chosen.items():
        outward = room / 2 + lane * LANE
        for waypoint in trunks[signal].values():
            waypoint.y = (channel - 1) * pitch + outward if channel else -outward
    for layer in (first, last):
        _settle(layer, [(rows - 1) * pitch / 2] * len(layer))
