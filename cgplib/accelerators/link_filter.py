"""Narrows down which of an ECGP graph's links could read some nodes, 64 links at a time.

A set of sources is one word, in which sources 32 apart share a bit. So it may let through links
that do not matter, and whoever asks must still check each. Switched off, it lets all through.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cgplib.engine import Fixed, State, helper, inline
from cgplib.engine.instructions import repeat
from cgplib.engine.searching import BATCH, batch_at, list_ones
from cgplib.engine.spans import WORD

NO_SOURCES = 0


def link_filter(most_links: int, port_bits: int, on: bool) -> State:
    return State(found=np.zeros(most_links + BATCH, np.uint32), port_bits=Fixed(port_bits), on=on)


@inline
def with_source(sources: int, source: int) -> int:
    return sources | 1 << (source & 31)


@helper
def links_that_may_read(
    filter: State, links: np.ndarray, sources: int, first_port: int
) -> np.ndarray:
    """In order, the places of at least those links that read these sources, from that port on."""
    count = 0
    if not filter.on:
        sources, first_port = -1, 0
    for at in range(0, len(links) if sources else 0, BATCH):
        matches = _matches(links, at, filter.port_bits, sources, first_port)
        count = list_ones(matches, at, len(links), filter.found, count)
    return filter.found[:count]


@intrinsic
def _matches(typing: Any, links: Any, at: Any, port_bits: Any, sources: Any, port: Any) -> Any:
    """A bit for each of BATCH links. A link whose bits are all set is empty."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        batch = batch_at(builder, args[0], args[1])
        bits, wanted, first = (
            repeat(builder, builder.trunc(x, ir.IntType(32)), BATCH) for x in args[2:]
        )
        one, all_set = batch.type([1] * BATCH), batch.type([-1] * BATCH)
        bit = builder.and_(builder.lshr(batch, bits), batch.type([31] * BATCH))
        reads = builder.icmp_unsigned(
            "!=", builder.and_(builder.shl(one, bit), wanted), batch.type(None)
        )
        # Adding 1 takes an empty link's port, and only that, round to 0.
        port = builder.and_(builder.add(batch, one), builder.not_(builder.shl(all_set, bits)))
        return builder.bitcast(builder.and_(reads, builder.icmp_signed(">", port, first)), WORD)

    return types.int64(links, *[types.int64] * 4), generate
