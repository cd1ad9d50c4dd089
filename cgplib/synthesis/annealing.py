import numpy as np

from cgplib.engine import State, record
from cgplib.engine.spans import aligned
from cgplib.synthesis.netlist import ALL, WIRE, Netlist

P = dict(tries=8, keyrows=64, far=0.3, two=0.5, partners=2)


def _terms(gate):
    neither, b, a, both = (gate >> k & 1 for k in range(4))
    return [neither ^ a ^ b ^ both, neither ^ a, neither ^ b, neither]


TERMS = np.array([_terms(g) for g in range(16)], np.uint64) * ~np.uint64(0)


def bench_for(netlist, given, counts, real_prices, rng):
    inputs, used = netlist.inputs, netlist.inputs + len(netlist.gates)
    nodes, first_output = used + used // 4 + 16, used - netlist.outputs
    words = -(-given.shape[1] // 4) * 4
    gates = np.zeros((nodes, 3), np.uint32)
    gates[:inputs] = [(WIRE, k, k) for k in range(inputs)]
    gates[inputs:used] = netlist.gates
    readers = np.bincount(gates[:used, 1:].ravel(), minlength=nodes)
    readers[first_output:used] = 1
    values = aligned(2 * nodes, words + 8 * (words > 8), np.uint64)
    values[:inputs, : given.shape[1]] = given
    size = int(real_prices[netlist.gates[:, 0]].sum())
    return State(
        inputs=inputs, first_output=first_output, words=words, rng=rng, terms=TERMS,
        real_prices=real_prices, prices=real_prices.astype(float),
        gates=gates, readers=readers, values=values,
        counts=np.ascontiguousarray(np.pad(counts, ((0, 0), (0, words - given.shape[1])))),
        order=np.arange(nodes + 1, dtype=np.uint32), row_of=np.arange(nodes, dtype=np.uint32),
        spare=np.roll(np.arange(nodes, dtype=np.uint32), -used),
        smallest_gates=gates.copy(), smallest_order=np.arange(nodes, dtype=np.uint32),
        cone=np.zeros(nodes, np.uint32), stack=np.zeros(nodes + 2, np.uint32), signals=np.zeros(nodes + 1, np.uint32),
        keys=np.zeros(nodes, np.uint64), places=np.zeros(8 << nodes.bit_length(), np.uint32),
        care=np.zeros(words, np.uint64), rows=np.zeros((2, words), np.uint64), outer_costs=np.zeros(2),
        tally=record(nodes=first_output, spare=nodes - used, size=size, smallest=size, smallest_nodes=first_output, steps=0, improved=0, changes=0),
        move=record(node=0, sources=0, cone=0, outer=0, partner=0, adapting=0.0),
        best=record(cost=0.0, gate=0, a=0, b=0, outer=0, partner=0, inverted=0),
        **P,
    )


def netlist_of(bench, gates, order):
    outputs = len(bench.counts)
    order = np.append(order, bench.first_output + np.arange(outputs))
    number = np.zeros(len(gates), np.int64)
    number[order] = np.arange(len(order))
    rows = gates[order[bench.inputs :]].astype(np.int64)
    rows[:, 1:] = number[rows[:, 1:]]
    return Netlist(bench.inputs, rows, outputs)
