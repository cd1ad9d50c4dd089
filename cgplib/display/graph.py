"""The graph of a program or genotype. One routine draws CGP, ECGP, LGP and DCG."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import accumulate, islice

from cgplib import checks
from cgplib.display import style
from cgplib.display.layout import End, Route, arrange, depths, height_of, port_offset
from cgplib.display.network import (
    Drawable,
    Network,
    Unit,
    as_far_as,
    genotype_of,
    module_name,
    module_network,
    networks,
    nodes_of,
    program_of,
    without_inactive,
)
from cgplib.display.shapes import (
    Box,
    Picture,
    Point,
    Spot,
    Text,
    Wire,
    flowed,
    framed,
    label,
    shortened,
    stacked,
    text_width,
)
from cgplib.representations import Genotype

# Past these sizes a graph cannot be read, so only its end is drawn.
MAX_NODES, MAX_DEPTH, MAX_TERMINALS, MAX_MODULES, SUMMARY_NODES = 100, 32, 24, 8, 12
# Inactive nodes are shown by default in a genotype, or a program, of up to so many nodes.
SMALL_GENOTYPE, SMALL_PROGRAM = 50, 20
FILLS = {
    "input": style.WHITE,
    "node": style.PALE_BLUE,
    "module": style.PALE_GREEN,
    "output": style.INK,
}


def graph_picture(
    thing: Drawable,
    *,
    inactive: bool | None = None,
    layout: str | None = None,
    modules: bool | Mapping[int, str] = True,
    marked: Collection[int] = (),
    known: set[int] | None = None,
    values: Mapping[int, str] | None = None,
    numbered: bool = False,
) -> Picture:
    """The options are those of `draw`."""
    network, definitions = networks(thing)
    rows = getattr(getattr(genotype_of(thing), "representation", None), "rows", 1)
    layout = layout or ("grid" if rows > 1 else "layers")
    checks.one_of("layout", layout, ("layers", "grid"))
    nodes = nodes_of(network)
    if inactive is None:
        inactive = len(nodes) <= (SMALL_GENOTYPE if isinstance(thing, Genotype) else SMALL_PROGRAM)
    notes = []
    if known is not None:
        decoded = as_far_as(network, known)
    if not inactive or _too_large(network):
        network = without_inactive(network)
        if hidden := len(nodes) - len(nodes_of(network)):
            notes.append(f"{hidden:,} of {len(nodes):,} nodes are inactive and not drawn.")
            layout = layout if rows == 1 else "layers"
    if not inactive:
        definitions = {k: without_inactive(module) for k, module in definitions.items()}
    if known is not None:
        network = {address: decoded[address] for address in network}
    if numbered:
        network = {a: replace(u, label=f"{u.tag} {u.label}".strip()) for a, u in network.items()}
    if (passes := program_of(thing).passes) > 1:
        notes.append(f"{passes} passes. A dashed wire carries a value from the pass before.")
    if program_of(thing).initial:
        notes.append("The nodes start at 1.")
    parts = [network_picture(network, rows if layout == "grid" else None, marked, values)]
    if modules and (used := _modules_used(network, definitions)):
        names = modules if isinstance(modules, Mapping) else {}
        boxes = [_boxed(k, definitions[k], names.get(k, "")) for k in used[:MAX_MODULES]]
        parts.append(flowed(boxes, max(parts[0].width, 800)))
        if len(used) > MAX_MODULES:
            notes.append(f"{len(used) - MAX_MODULES} more modules are not drawn.")
    return stacked(*parts, *(label(note, 13) for note in notes), gap=8)


def _modules_used(network: Network, definitions: dict[int, Network]) -> list[int]:
    used = [unit.function for unit in network.values() if unit.kind == "module"]
    for function in (used := list(dict.fromkeys(used))):  # grows as nested modules are met
        inner = {unit.function for unit in definitions[function].values() if unit.kind == "module"}
        used += sorted(inner - set(used))
    return sorted(used)


def module_picture(genotype: Genotype, function: int, meaning: str = "") -> Picture:
    """The inside of the ECGP module with this function number."""
    return _boxed(function, module_network(genotype, function), meaning)


def _boxed(function: int, network: Network, meaning: str) -> Picture:
    name = module_name(function) + (f": {shortened(meaning, 60)}" if meaning else "")
    inside = replace(network_picture(network), spots=[])  # its addresses are not the main graph's
    return framed(stacked(label(name, 14, style.INK, bold=True), inside, gap=2), style.GREEN)


def _too_large(network: Network) -> bool:
    return len(nodes_of(network)) > MAX_NODES or max(depths(network).values()) > MAX_DEPTH


def _summarised(network: Network) -> Network:
    """What can be read of a large network: its last nodes, with one unit for all the rest."""
    outputs = [a for a, unit in network.items() if unit.kind == "output"]
    nodes = nodes_of(network)
    kept = nodes[-SUMMARY_NODES:] if _too_large(network) else nodes
    shown = {a: network[a] for a in kept + outputs[:MAX_TERMINALS]}
    inputs = {a: unit for a, unit in network.items() if unit.kind == "input"}
    if len(inputs) > MAX_TERMINALS or kept != nodes:
        read = {source for unit in shown.values() for source, _ in unit.links}
        inputs = {a: unit for a, unit in inputs.items() if a in read}
    if rest := set(nodes) - set(kept):
        inputs[-1] = Unit("input", f"{len(rest):,} more nodes", active=True)
        for address, unit in shown.items():
            links = tuple((-1, 0) if link[0] in rest else link for link in unit.links)
            shown[address] = replace(unit, links=links)
    for address in islice(outputs, MAX_TERMINALS, MAX_TERMINALS + 1):
        shown[address] = Unit("output", f"{len(outputs) - MAX_TERMINALS:,} more", active=True)
    return inputs | shown


def _width_of(unit: Unit) -> float:
    padding = 34 if unit.kind == "module" else 14
    return max(38, text_width(shortened(unit.label)) + padding)


def network_picture(
    network: Network,
    rows: int | None = None,
    marked: Collection[int] = (),
    values: Mapping[int, str] | None = None,
) -> Picture:
    network, values = _summarised(network), values or {}
    places, routes = arrange(network, rows)
    columns = range(1 + max(place.column for place in places.values()))
    widths, gaps = [0.0 for _ in columns], [30.0 for _ in columns]
    for address, place in places.items():
        widths[place.column] = max(widths[place.column], _width_of(network[address]))
    for route in routes:  # steep wires need a wider gap to be told apart
        for a, b in zip(route.ends[::2], route.ends[1::2], strict=True):
            before = max(a.place.column, b.place.column) - 1
            gaps[before] = max(gaps[before], min(64, 22 + abs(a.place.y - b.place.y) / 4))
    beside = {"input": 0.0, "output": 0.0}
    for address, unit in network.items():
        if unit.kind in beside and (note := values.get(address, unit.tag)):
            beside[unit.kind] = max(beside[unit.kind], text_width(note) + 6)
    steps = (width + gap for width, gap in zip(widths, gaps, strict=True))
    lefts = list(accumulate(steps, initial=beside["input"]))
    everywhere = [*places.values(), *(end.place for route in routes for end in route.ends)]
    top = min(place.y - place.height / 2 for place in everywhere) - 15
    bottom = max(place.y + place.height / 2 for place in everywhere) + 3

    def point(end: End) -> Point:
        column = end.place.column
        return lefts[column] + widths[column] * (end.side > 0), end.place.y + end.offset - top

    picture = Picture(lefts[-1] - gaps[-1] + beside["output"], bottom - top)
    drawn: set[tuple[End, End]] = set()
    wires = []
    for route in sorted(routes, key=lambda route: -route.active):
        points, reader = [*map(point, route.ends)], network[route.reader]
        wires.append(_wire(route, points, drawn))
        whole = Wire(_path(route, points, set()), "none", curved=True)
        gene = route.operand + (reader.kind != "output")  # a node's function comes first
        picture.spots.append(
            Spot(whole, route.reader, str(gene), "", reader.links[route.operand][0])
        )
    for wire in reversed(wires):  # the active ones on top
        picture.add(*wire)
    for address, unit in network.items():
        x, y = point(End(places[address], -1))
        width, height = widths[places[address].column], height_of(unit)
        picture.add(*_unit(unit, x, y, width, address in marked, values.get(address)))
        outline = Box(x, y - height / 2, width, height, radius=6)
        name = shortened(f"{unit.tag} {unit.label}", 40)
        picture.spots.append(Spot(outline, address, name=name, marked=address in marked))
    return picture


def _wire(route: Route, points: list[Point], drawn: set[tuple[End, End]]) -> list[Wire]:
    x, y = points[-1]
    colour = style.FAINT if not route.active else style.RED if route.delayed else style.INK
    head = Wire([(x - 7, y - 3.5), (x, y), (x - 7, y + 3.5)], "none", fill=colour)
    path = _path(route, [*points[:-1], (x - 6, y)], drawn)
    return [Wire(path, colour, 1.5 if route.active else 1, route.delayed, curved=True), head]


def _path(route: Route, points: list[Point], drawn: set[tuple[End, End]]) -> list[Point]:
    """The part of a route that no other reader of its signal has drawn."""
    path: list[Point] = []
    for k, (a, b) in enumerate(zip(route.ends, route.ends[1:], strict=False)):
        if (a, b) not in drawn:
            drawn.add((a, b))
            (ax, ay), (bx, by) = points[k : k + 2]
            turn = min(36, 14 + abs(by - ay) / 5)  # the longer of two U-turns swings wider
            reach = 0 if a.place is b.place else turn if a.side == b.side else abs(bx - ax) / 2
            path = path or [(ax, ay)]
            path += [(ax + a.side * reach, ay), (bx + b.side * reach, by), (bx, by)]
    return path


def _unit(
    unit: Unit, x: float, y: float, width: float, marked: bool, value: str | None
) -> list[Box | Text]:
    height, module = height_of(unit), unit.kind == "module"
    fill, edge = (FILLS[unit.kind], style.INK) if unit.lit else (style.PALE_GREY, style.FAINT)
    ink = style.GREY if not unit.lit else style.WHITE if unit.kind == "output" else style.INK
    radius, top = {"node": 6, "module": 0}.get(unit.kind, 13), y - height / 2
    shapes: list[Box | Text] = []
    if marked:
        shapes.append(Box(x - 4, top - 4, width + 8, height + 8, style.ORANGE, radius=radius + 3))
    shapes.append(Box(x, top, width, height, fill, edge, 2.8 if module else 1.2, radius))
    shapes.append(Text(x + width / 2 - 4 * module, y, shortened(unit.label), 14, ink, bold=module))
    note = Text(x + width / 2, top - (10 if marked else 8), unit.tag, 13, style.GREY)
    if value is not None:
        note = note._replace(text=value, colour=style.BLUE, bold=True)
    if unit.kind == "input":
        note = note._replace(x=x - 5, y=y, anchor="end")
    elif unit.kind == "output":
        note = note._replace(x=x + width + 5, y=y, anchor="start")
    shapes += [note] * bool(note.text)
    for port in range(unit.ports * module):
        shapes.append(Text(x + width - 8, y + port_offset(port, unit.ports), str(port), 13, ink))
    return shapes
