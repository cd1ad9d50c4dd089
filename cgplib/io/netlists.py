"""The truth table of a combinational circuit in BLIF, found by running it on every row."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

import numpy as np

from cgplib.io.cubes import FREE, Cubes, check_size, complete_table
from cgplib.io.source import Source
from cgplib.problems.circuits import all_rows

BLOCK = 2**17  # rows at a time, since each gate keeps its column
_NO_EFFECT = re.compile(r"\.(model|attr|cname|param|area|delay|wire\w*|\w*(in|out)put_\w+)")
_REFUSED = {
    ".latch": "the circuit is sequential, and only combinational ones have a truth table",
    ".subckt": "the circuit has parts; flatten it first, as yosys's `synth -flatten` does",
    ".gate": "the circuit uses a library's gates; write it after ABC's `strash`",
}


@dataclass
class Gate:
    line: int
    operands: list[str]
    cover: list[str] = field(default_factory=list)  # the cubes on which it gives `value`
    value: str = "1"


def read_blif(source: Source) -> Cubes:
    ports: dict[str, list[str]] = {".inputs": [], ".outputs": []}
    networks: list[dict[str, Gate]] = [{}]  # after .exdc, a second one marks the don't-cares
    gate = None
    for line, (word, *rest) in _statements(source):
        if word == ".end":
            break
        if word in ports:
            ports[word] += rest * (len(networks) == 1)
        elif word == ".exdc":
            networks.append({})
        elif word == ".names" and rest:
            if rest[-1] in networks[-1] or rest[-1] in ports[".inputs"]:
                raise source.error(f"the signal {rest[-1]!r} is defined twice", line)
            gate = networks[-1][rest[-1]] = Gate(line, rest[:-1])
        elif word.startswith(".") and not _NO_EFFECT.fullmatch(word):
            raise source.error(_REFUSED.get(word, f"{word!r} is not supported"), line)
        elif gate and not word.startswith("."):
            cube, value = "".join([word, *rest])[:-1], [word, *rest][-1]
            values = [gate.value] if gate.cover else ["0", "1"]
            if len(cube) != len(gate.operands) or cube.strip("01-") or value not in values:
                cause = f"{len(gate.operands)} of 0, 1 or -, and then {' or '.join(values)}"
                raise source.error(f"expected {cause}", line)
            gate.cover.append(cube)
            gate.value = value
    else:
        source.notes.append("There is no .end, so the file may have been cut short.")
    inputs, outputs = ports.values()
    if not inputs or not outputs:
        raise source.error("expected .inputs and .outputs, with at least one name each")
    check_size(source, None, len(inputs), len(outputs))
    table = _run(source, networks[0], inputs, outputs)
    for free in networks[1:]:
        if marked := [k for k, name in enumerate(outputs) if name in free]:
            either = _run(source, free, inputs, [outputs[k] for k in marked])
            table[:, marked] = np.where(either, FREE, table[:, marked])
    return complete_table(source, table, input_names=inputs, output_names=outputs)


def _statements(source: Source) -> Iterator[tuple[int, list[str]]]:
    words: list[str] = []
    for line, text in enumerate(source.lines(), 1):
        text = text.partition("#")[0].rstrip()
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):  # which carries a statement on
            yield line, words
            words = []


def _run(
    source: Source, gates: dict[str, Gate], inputs: list[str], outputs: list[str]
) -> np.ndarray:
    needs = {name: gate.operands for name, gate in gates.items()}
    try:
        order = list(TopologicalSorter(dict.fromkeys(outputs, []) | needs).static_order())
    except CycleError as error:
        name = error.args[1][0]
        raise source.error(f"the signal {name!r} depends on itself", gates[name].line) from None
    for name in order:
        if name not in gates and name not in inputs:
            line = next((gate.line for gate in gates.values() if name in gate.operands), None)
            raise source.error(f"nothing defines the signal {name!r}", line)
    rows, blocks = all_rows(len(inputs)), []
    for block in np.split(rows, max(1, len(rows) // BLOCK)):
        columns = dict(zip(inputs, np.packbits(block.T, axis=1), strict=True))
        zeros = np.zeros_like(columns[inputs[0]])
        for name in filter(gates.__contains__, order):
            gate, covered = gates[name], zeros
            for cube in gate.cover:
                holds = ~zeros
                for symbol, operand in zip(cube, gate.operands, strict=True):
                    if symbol != "-":
                        holds &= columns[operand] if symbol == "1" else ~columns[operand]
                covered = covered | holds
            columns[name] = covered if gate.value == "1" else ~covered
        blocks.append(np.unpackbits([columns[name] for name in outputs], 1, len(block)).T)
    return np.concatenate(blocks)
