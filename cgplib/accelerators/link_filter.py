"""Finds the links of an ECGP graph that read some noted sources, looking at 64 links at a time.

The sources are also kept as one word, in which those 32 apart share a bit. That rules out most
links at once. Switched off, it rules out none, and each link is checked on its own.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.engine import Fixed, State, helper, inline, record
from cgplib.engine.instructions import call_llvm, repeat
from cgplib.engine.searching import BATCH, batch_at, list_ones
from cgplib.engine.spans import WORD


def link_filter(sources: int, links: int, port_bits: int, on: bool) -> State:
    return State(
        notes=record(sources=0, round=1),
        noted=np.zeros(sources, np.int64),  # the round in which each source was last noted
        found=np.zeros(links + BATCH, np.uint32),
        port_bits=Fixed(port_bits),
        on=on,
    )


@inline
def note(filter: State, source: int) -> None:
    filter.noted[source] = filter.notes.round
    filter.notes.sources |= 1 << (source & 31)


@helper
def links_to_noted(filter: State, links: np.ndarray, first_port: int) -> np.ndarray:
    """The places of the links that read a noted source, at that port or a later one, in order.

    The notes are then forgotten.
    """
    found, notes, candidates, count = filter.found, filter.notes, 0, 0
    sources = notes.sources if filter.on else -1
    for at in range(0, len(links) if sources else 0, BATCH):
        matches = _matches(links, at, filter.port_bits, sources, first_port)
        candidates = list_ones(matches, at, len(links), found, candidates)
    for at in found[:candidates]:
        found[count] = at
        count += filter.noted[links[at] >> filter.port_bits] == notes.round
    notes.sources, notes.round = 0, notes.round + 1
    return found[:count]


@intrinsic
def _matches(typing: Any, links: Any, at: Any, port_bits: Any, sources: Any, port: Any) -> Any:
    """A bit for each of BATCH links. A link whose bits are all set is empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        batch = batch_at(builder, args[0], args[1])
        bits, wanted, first = (
            repeat(builder, builder.trunc(x, ir.IntType(32)), BATCH) for x in args[2:]
        )
        one, all_set = batch.type([1] * BATCH), batch.type([-1] * BATCH)
        # Adding 1 takes an empty link's port, and only that, round to 0.
        batch = builder.add(batch, one)
        port = builder.and_(batch, builder.not_(builder.shl(all_set, bits)))
        turned = call_llvm(builder, f"fshr.v{BATCH}i32", wanted, wanted, builder.lshr(batch, bits))
        reads = builder.icmp_unsigned("!=", builder.and_(turned, one), batch.type(None))
        return builder.bitcast(builder.and_(reads, builder.icmp_signed(">", port, first)), WORD)

    return types.int64(links, *[types.int64] * 4), generate
