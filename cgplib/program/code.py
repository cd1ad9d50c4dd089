"""Programs as kernels see them: one array of unsigned integers, called code.

    [length, function, operand, operand, ..., function, operand, operand, output, output, ...]

Operands and outputs name slots. The terminals (inputs, then constants) fill the first slots and
each instruction fills the next one. A genotype starts with its length too, so a CGP genotype
is its own code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import from_dtype, types

from cgplib.engine import Fixed, State, helper, inline, kernel, record
from cgplib.engine.instructions import copy_line, pick
from cgplib.engine.spans import LINE, Span, aligned

Genes = Span(types.uint32)
STEP = types.none(Genes)  # create(genotype), mutate(genotype) and decode(genotype)
# score(code, to_beat) -> (error, solved). An error above `to_beat` may be reported too low,
# though still above it: the search will discard that individual anyway.
SCORE = types.Tuple((types.float64, types.boolean))(Genes, types.float64)
SCORES = np.dtype([("error", "f8"), ("solved", "?")], align=True)
# score_all(genotypes, scores, to_beat) fills in one of SCORES for each row. If only the best
# counts, those that lose to another row may be reported too low as well. If `to_beat` is infinite,
# all are exact.
SCORE_ALL = types.none(Span(types.uint32, 2), Span(from_dtype(SCORES)), types.float64)
UNSEEN = 2**32 - 1


def listing(arities: np.ndarray, terminals: int, outputs: int, capacity: int, names: int) -> State:
    """Room to write code of up to `capacity` instructions.

    Each instruction has a name in the genotype that it came from. In CGP that is its address.
    """
    stride = 1 + max(2, int(arities.max()))
    length = 1 + capacity * stride + outputs
    return State(
        arities=arities,
        stride=Fixed(stride),
        terminals=terminals,
        outputs=outputs,
        code=aligned(1, length + 2 * LINE, np.uint32)[0],  # it is read in whole cache lines
        written=record(count=0),
        names=np.zeros(capacity, np.uint32),  # of the instructions written
        slots=no_slots(terminals, names or terminals + capacity),
        waiting=np.zeros(terminals + capacity + 1, np.uint32),
    )


def no_slots(terminals: int, names: int) -> np.ndarray:
    """The slot that each name was given, or UNSEEN. At first only the terminals have one."""
    slots = aligned(1, names + LINE, np.uint32)[0, :names]  # it is written in whole cache lines
    slots[:terminals], slots[terminals:] = range(terminals), UNSEEN
    return slots


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Both need room for whole cache lines."""
    for line in range((source[0] + LINE - 1) // LINE):
        copy_line(source, target, line * LINE)


@inline
def instruction(listing: State, code: np.ndarray, number: int) -> np.ndarray:
    """A function, then its operands."""
    return code[1 + number * listing.stride : 1 + (number + 1) * listing.stride]


@inline
def outputs_of(listing: State, code: np.ndarray) -> np.ndarray:
    return code[code[0] - listing.outputs : code[0]]


@inline
def begin(listing: State) -> None:
    for name in listing.names[: listing.written.count]:
        listing.slots[name] = UNSEEN


@inline
def finish(listing: State, count: int, outputs: np.ndarray) -> None:
    """End the code after so many instructions, with the outputs of these names."""
    listing.written.count, end = count, 1 + count * listing.stride
    for k in range(listing.outputs):
        listing.code[end + k] = listing.slots[outputs[k]]
    listing.code[0] = end + listing.outputs


def depth_first(write: Callable) -> Any:
    """Makes a function that lists an instruction, after any that it reads and that are missing.

    `write(decoder, genes, name, target)` fills in one instruction, and returns the name of an
    operand that has no slot yet, or 0.
    """

    def visit(listing: State, decoder: State, genes: np.ndarray, name: int, count: int) -> int:
        depth = 0
        while True:
            missing = write(decoder, genes, name, instruction(listing, listing.code, count))
            if missing:
                listing.waiting[depth] = name
                name, depth = missing, depth + 1
                continue
            listing.slots[name] = listing.terminals + count
            listing.names[count] = name
            count += 1
            if depth == 0:
                return count
            name, depth = listing.waiting[depth - 1], depth - 1

    return helper(visit, variant=write.__name__)


@inline
def slots_for_names(listing: State, node: np.ndarray, target: np.ndarray) -> int:
    """Copy a node, with its operands' slots for their names. Returns one that has none, or 0."""
    function, missing = node[0], 0
    target[0] = function
    for k in range(listing.stride - 1, 0, -1):
        operand = node[k] * (k <= listing.arities[function])  # the function may ignore it
        target[k] = slot = listing.slots[operand]
        missing = pick(slot == UNSEEN, operand, missing)
    return missing


@inline
def _write_node(listing: State, code: np.ndarray, address: int, target: np.ndarray) -> int:
    return slots_for_names(listing, instruction(listing, code, address - listing.terminals), target)


visit_node = depth_first(_write_node)


@inline
def visit_outputs(listing: State, code: np.ndarray, count: int) -> None:
    """Decoding (Walker & Miller, section III, figure 2): follow each output back to the inputs."""
    for address in outputs_of(listing, code):
        if listing.slots[address] == UNSEEN:
            count = visit_node(listing, listing, code, address, count)
    finish(listing, count, outputs_of(listing, code))


@helper
def prune(listing: State, code: np.ndarray) -> None:
    """List the active instructions, each after those that it reads."""
    begin(listing)
    visit_outputs(listing, code, 0)


@inline
def mark_active(listing: State, code: np.ndarray) -> np.ndarray:
    """1 for each slot that an output depends on, found in one sweep from the last instruction."""
    count = (code[0] - 1 - listing.outputs) // listing.stride
    active = listing.waiting[: listing.terminals + count]
    for slot in range(len(active)):
        active[slot] = 0
    for slot in outputs_of(listing, code):
        active[slot] = 1
    for number in range(count - 1, -1, -1):
        node, needed = instruction(listing, code, number), active[listing.terminals + number]
        for k in range(1, listing.stride):
            active[node[k]] |= needed & (k <= listing.arities[node[0]])
    return active


@helper
def unroll(listing: State, code: np.ndarray, passes: int, unwritten: int) -> None:
    """List what so many passes over cyclic code compute (Wilson & Banzhaf, section 5).

    Nodes start at what the operation `unwritten` gives, and run in order. Each reads the latest
    value of its operands, which for itself or a later node is the one from the pass before.
    """
    nodes = (code[0] - 1 - listing.outputs) // listing.stride
    latest, count = listing.slots, write_initial(listing, unwritten)
    for node in range(nodes):
        latest[listing.terminals + node] = listing.terminals
    for _ in range(passes):
        for node in range(nodes):
            old, new = instruction(listing, code, node), instruction(listing, listing.code, count)
            new[0] = old[0]
            for k in range(1, listing.stride):
                new[k] = latest[old[k]]
            latest[listing.terminals + node], count = listing.terminals + count, count + 1
    finish(listing, count, outputs_of(listing, code))


@inline
def write_initial(listing: State, unwritten: int) -> int:
    """Start the code with one instruction, of this operation, that gives the initial value."""
    for k in range(listing.stride):
        listing.code[1 + k] = unwritten if k == 0 else 0
    return 1


@kernel
def simplify(unrolled: State, pruned: State, code: np.ndarray, passes: int, unwritten: int) -> None:
    unroll(unrolled, code, passes, unwritten)
    prune(pruned, unrolled.code)
