"""The whole graph in Graphviz's language, however large."""

from collections.abc import Iterator

from cgplib.display import style
from cgplib.display.graph import FILLS
from cgplib.display.network import Drawable, Network, module_name, networks, without_inactive
from cgplib.display.shapes import shortened


def to_dot(thing: Drawable, *, inactive: bool = True) -> str:
    """Inactive nodes are grey, each module is a boxed cluster, and back edges are dashed."""
    network, modules = networks(thing)
    lines = ["rankdir=LR", 'node [shape=box, style="filled,rounded", fontname="sans-serif"]']
    lines += _statements(network if inactive else without_inactive(network), "n")
    for function, module in modules.items():
        name = module_name(function)
        inner = (f"  {line}" for line in _statements(module, f"{name}_"))
        lines += [f"subgraph cluster_{name} {{", f"  label={name}", *inner, "}"]
    return "\n  ".join(["digraph program {", *lines]) + "\n}\n"


def _quoted(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even between quotes."""
    text = shortened(text, 1000).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{text}"'


def _statements(network: Network, prefix: str) -> Iterator[str]:
    for address, unit in network.items():
        fill, ink = (FILLS[unit.kind], style.INK) if unit.active else (style.PALE_GREY, style.GREY)
        letters = style.WHITE if unit.kind == "output" else ink
        paint = f'fillcolor="{fill}", color="{ink}", fontcolor="{letters}"'
        paint += ", style=filled, penwidth=3" * (unit.kind == "module")
        yield f"{prefix}{address} [label={_quoted(unit.label)}, {paint}]"
    for address, unit in network.items():
        for k, (source, port) in enumerate(unit.links):
            if source in network:
                options = f'color="{style.INK if k in unit.live else style.FAINT}", fontsize=9'
                options += f", headlabel={k}" * (len(unit.links) > 1)
                options += f", taillabel={port}" * (network[source].ports > 1)
                options += ", style=dashed" * (source >= address)
                yield f"{prefix}{source} -> {prefix}{address} [{options}]"
