"""What the modules of an ECGP circuit compute, named by their truth tables.

A module is judged as it is wired at each node that calls it. Inputs fed by the same source count
as one, and inputs or outputs that make no difference are left out. So a module of four inputs is
an XOR where it gets a, b, a, b, and something else where it gets a, b, c, d.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cgplib.interpreter import interpret
from cgplib.problems.circuits import all_rows
from cgplib.program import Program
from cgplib.representations import ECGP, Genotype
from cgplib.representations.ecgp.activity import inputs_needed, reached

if TYPE_CHECKING:
    import pandas as pd

MAX_SIGNALS = 12  # An output that reads more is not tabulated.
OTHER = "other"
TABLES = {  # Rows count up from all zeros.
    "0110": "XOR",
    "1001": "XNOR",
    "00010111": "majority",
    "0001": "AND",
    "0111": "OR",
    "1110": "NAND",
    "1000": "NOR",
    "0010": "AND-NOT",
    "0100": "AND-NOT",
    "1011": "OR-NOT",
    "1101": "OR-NOT",
    "10": "NOT",
    "01": "wire",
    "0": "constant",
    "1": "constant",
}
# A module with several outputs takes the first of these names that applies to any of them.
NAMES = (
    *("full adder", "half adder", "half adder with inversions", "2×1 multiplier", "wider parity"),
    *("XOR", "XNOR", "majority", OTHER),
    *("AND", "OR", "NAND", "NOR", "AND-NOT", "OR-NOT", "NOT", "wire", "constant"),
)
SIMPLE = NAMES[NAMES.index(OTHER) + 1 :]
PARTS = {  # What Walker & Miller saw in each kind of circuit, with its near relatives.
    "parity": ("XOR", "XNOR"),
    "adder": ("XOR", "XNOR", "half adder", "half adder with inversions", "full adder"),
    "multiplier": ("half adder", "half adder with inversions", "full adder", "2×1 multiplier"),
}


class Call(NamedTuple):
    """An active node of the main graph that stands for a module."""

    node: int  # counted from 0
    module: int  # its function number
    name: str  # one of NAMES; OTHER for anything but a circuit


class _Output(NamedTuple):
    signals: frozenset[int]  # those that it really depends on
    table: str  # over those alone


def name_of(program: Program, sources: Sequence[object] | None = None) -> str:
    """What a circuit computes. Inputs with equal `sources` are tied together."""
    if program.interface.kind != "boolean":
        return OTHER
    sources = list(sources or program.interface.inputs)
    signals = [sources.index(source) for source in sources]
    outputs = {_tabulate(_only(program, [k]), signals) for k in range(len(program.outputs))}
    names: set[str | None] = {_single(output.table) for output in outputs}
    for pair in combinations(outputs, 2):
        names |= {_pair(*pair), _pair(*pair[::-1])}
    return next(name for name in NAMES if name in names)


def calls(genotype: Genotype) -> list[Call]:
    """Each active use of a module, from left to right."""
    ecgp = genotype.representation
    if not isinstance(ecgp, ECGP):
        raise TypeError(f"only ECGP has modules, not {ecgp!r}")
    main, *modules = ecgp.graphs(genotype)
    ports = reached(main, main.outputs, inputs_needed(genotype.interface, modules))
    program_of = cache(partial(ecgp.module_program, genotype))
    return [
        Call(index, function, name_of(_only(program_of(function), sorted(ports[source])), links))
        for index, (function, kind, links) in enumerate(main.nodes)
        if kind and (source := main.inputs + index) in ports
    ]


def most_reused(genotype: Genotype, names: Iterable[str] = NAMES) -> int:
    """The most active nodes at which any one module computes one of `names`."""
    names = set(names)
    uses = Counter(call.module for call in calls(genotype) if call.name in names)
    return max(uses.values(), default=0)


def captions(genotype: Genotype) -> dict[int, str]:
    """For each active module, what its calls compute, as `draw(modules=...)` takes it."""
    names: dict[int, Counter[str]] = {}
    for call in calls(genotype):
        names.setdefault(call.module, Counter())[call.name] += 1
    return {
        module: ", ".join(f"{name} ({count})" for name, count in counts.most_common())
        for module, counts in names.items()
    }


def census(genotypes: Iterable[Genotype]) -> pd.DataFrame:
    """How often each name occurs in these genotypes, and how often such a module is reused.

    Modules that only stand for a single gate, a wire or a constant share a row.
    """
    import pandas as pd

    found = [calls(genotype) for genotype in genotypes]
    simple = "a gate, wire or constant"
    uses = Counter(
        (simple if call.name in SIMPLE else call.name, run, call.module)
        for run, own in enumerate(found)
        for call in own
    )
    rows = {}
    for name in (*NAMES[: -len(SIMPLE)], simple):
        if own := {(run, module): n for (key, run, module), n in uses.items() if key == name}:
            rows[name] = [
                100 * len({run for run, _ in own}) / len(found),
                100 * sum(own.values()) / uses.total(),
                len(own),
                100 * sum(n > 1 for n in own.values()) / len(own),
                max(own.values()),
            ]
    columns = ["% of circuits", "% of calls", "Modules", "% reused", "Most calls"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="Computes"), columns)


def _only(program: Program, outputs: list[int]) -> Program:
    names = tuple(program.interface.outputs[k] for k in outputs)
    interface = replace(program.interface, outputs=names)
    return replace(program, interface=interface, outputs=program.outputs[outputs])


def _inputs_read(program: Program) -> list[int]:
    return [slot for slot in program.active() if slot < len(program.interface.inputs)]


def _tabulate(program: Program, signals: list[int]) -> _Output:
    """The truth table of a single output, where input k carries `signals[k]`."""
    read = sorted({signals[k] for k in _inputs_read(program)}) or [0]
    if len(read) > MAX_SIGNALS:
        return _Output(frozenset(read), "")
    columns = [read.index(signal) if signal in read else 0 for signal in signals]
    table = interpret(program, all_rows(len(read))[:, columns]).reshape((2,) * len(read))
    matters = [np.diff(table, axis=axis).any() for axis in range(len(read))]
    table = table[tuple(slice(None) if keep else 0 for keep in matters)]
    kept = frozenset(signal for signal, keep in zip(read, matters, strict=True) if keep)
    return _Output(kept, "".join(map(str, np.ravel(table))))


def _parity(inputs: int, flip: int = 0) -> str:
    return "".join(str((row.bit_count() + flip) % 2) for row in range(2**inputs))


def _single(table: str) -> str:
    inputs = len(table).bit_length() - 1
    if inputs > 2 and table in (_parity(inputs), _parity(inputs, flip=1)):
        return "wider parity"
    return TABLES.get(table, OTHER)


def _pair(first: _Output, second: _Output) -> str | None:
    """The name of two outputs taken together; for an adder, the sum and then the carry."""
    names = _single(first.table), _single(second.table)
    if first.signals != second.signals:
        share_one = bool(first.signals & second.signals)
        return "2×1 multiplier" if names == ("AND", "AND") and share_one else None
    if first.table == _parity(3) and names[1] == "majority":
        return "full adder"
    if names == ("XOR", "AND"):
        return "half adder"
    # Any gate of two inputs but XOR and XNOR is an AND with some of its wires inverted.
    if names[0] in ("XOR", "XNOR") and names[1] in SIMPLE:
        return "half adder with inversions"
    return None
