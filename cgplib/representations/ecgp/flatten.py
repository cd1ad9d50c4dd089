"""Decodes an ECGP genotype: follow links back from the outputs, into and out of modules.

Each use of a graph gets a frame, which says where it was called from and remembers, for each of
its nodes, the slot that holds its value (a primitive) or its own frame (a module).
"""

import numpy as np

from cgplib.engine import State, inline, kernel, signed
from cgplib.representations.ecgp.layout import (
    MAIN,
    NODES,
    OUTPUTS,
    PORTS,
    fill,
    function_in,
    module_at,
    node_at,
    outputs_at,
)

GRAPH, CALLER_FRAME, CALLER, KNOWN = range(4)  # positions in a frame
FRAME, NEXT, LAST, ENTRY, DRAFT = range(5)  # positions in a row of the stack


@inline
def _open_frame(frames: np.ndarray, frame: int, g: np.ndarray, graph: int) -> int:
    """Returns where the next frame can start."""
    frames[frame + GRAPH] = graph
    after = frame + KNOWN + g[graph + NODES]
    fill(frames, frame + KNOWN, after, 0)
    return after


@kernel
def flatten(ecgp: State, g: np.ndarray) -> np.ndarray:
    """Only what an output reaches is written out, each primitive after those that it reads."""
    frames, code, stride = ecgp.frames, ecgp.space.code, ecgp.space.stride
    stack, drafts = ecgp.stack, ecgp.drafts  # the primitives that wait for operands
    free = _open_frame(frames, 0, g, MAIN)
    end, next_slot, top, drafted = 1, ecgp.inputs, 0, 0
    # The links being resolved are g[at:last], seen from the frame `home`.
    home, at, entry = 0, outputs_at(ecgp, g, MAIN), 0
    last = at + g[MAIN + OUTPUTS]
    while True:
        if at == last:  # all operands are known
            if top == 0:
                break
            first = signed(stack[top - 1, DRAFT])
            for k in range(stride):
                code[end + k] = drafts[first + k] * (first + k < drafted)
            frames[entry] = drafts[first] = next_slot
            end, next_slot, drafted, top = end + stride, next_slot + 1, first + 1, top - 1
            home, at = signed(stack[top, FRAME]), signed(stack[top, NEXT])
            last, entry = signed(stack[top, LAST]), signed(stack[top, ENTRY])
            continue
        frame, link, at = home, signed(g[at]), at + 1
        while True:
            source = link // PORTS
            if source < ecgp.first_node:
                if frame == 0:  # a terminal
                    drafts[drafted], drafted = source, drafted + 1
                    break
                link = signed(g[frames[frame + CALLER] + 1 + source])  # out of a module
                frame = signed(frames[frame + CALLER_FRAME])
                continue
            node = source - ecgp.first_node
            place, known = node_at(ecgp, frames[frame + GRAPH], node), frame + KNOWN + node
            function = function_in(g[place])
            if function >= ecgp.primitives:  # into a module
                module = module_at(ecgp, function)
                if frames[known] == 0:
                    frames[known], frames[free + CALLER_FRAME] = free, frame
                    frames[free + CALLER] = place
                    free = _open_frame(frames, free, g, module)
                frame = signed(frames[known])
                link = signed(g[outputs_at(ecgp, g, module) + link % PORTS])
            elif frames[known]:  # a primitive that is written out already
                drafts[drafted], drafted = frames[known], drafted + 1
                break
            else:  # a new primitive: its operands come first
                stack[top, FRAME], stack[top, NEXT], stack[top, LAST] = home, at, last
                stack[top, ENTRY], stack[top, DRAFT] = entry, drafted
                drafts[drafted], drafted, top = function, drafted + 1, top + 1
                home, at, entry = frame, place + 1, known
                last = at + ecgp.space.arities[function]
                break
    for k in range(drafted):
        code[end + k] = drafts[k]
    code[0] = end + drafted
    return code
