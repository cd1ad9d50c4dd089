"""LGP against a register machine that reads the bits itself."""

from functools import reduce
from math import ceil, log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.display.strip import groups_of

MEANINGS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b if b else 1.0,
    "sqrt": lambda a: np.sqrt(abs(a)).item(),
}


@st.composite
def cases(draw):
    lgp = cgp.LGP(
        bits=draw(st.sampled_from([240, 1, 11, 97, 600])),
        registers=draw(st.sampled_from([4, 1, 3, 9])),
        sources=draw(st.integers(1, 3)),
        initial=draw(st.integers(0, 1)),
        even_functions=draw(st.booleans()),
    )
    seed = draw(st.integers(0, 2**32))
    X = np.random.default_rng(seed).normal(size=(4, draw(st.sampled_from([13, 1, 2, 4]))))
    names = list(MEANINGS) * draw(st.integers(1, 2))  # ten functions need a fourth bit
    problem = problems.regression(X, np.ones((4, min(2, lgp.registers))), names)
    return problem, lgp.random(problem, seed)


def read(genotype):
    """Each whole instruction as its function's name, its target, and its operands."""
    lgp, interface, bits = genotype.representation, genotype.interface, genotype.genes.tolist()

    def number(choices):
        width = ceil(log2(choices))
        return sum(bits.pop(0) << k for k in reversed(range(width))) % choices

    def next_function():
        count = len(interface.functions)
        values = max(8, 2 ** ceil(log2(count)))
        while (value := number(values)) >= values // count * count and lgp.even_functions:
            pass
        return interface.functions[value % count]

    def source():
        if number(2):
            return "x", number(len(interface.inputs))
        return "r", number(lgp.registers)

    instructions = []
    try:
        while True:
            function = next_function()
            target, sources = number(lgp.registers), [source() for _ in range(lgp.sources)]
            operands = [("r", target), *sources] if function.arity > lgp.sources else sources
            instructions.append((function.name, target, operands[: function.arity]))
    except IndexError:
        return instructions


def execute(instructions, problem, lgp):
    results = []
    for row in problem.X.tolist():
        memory = {"x": row, "r": [float(lgp.initial)] * lgp.registers}
        for name, target, operands in instructions:
            value = MEANINGS[name](*(memory[bank][k] for bank, k in operands))
            memory["r"][target] = value if np.isfinite(value) else 1.0
        results.append(memory["r"][: problem.y.shape[1]])
    return results


@settings(max_examples=100)
@given(cases())
def test_the_graph_computes_what_the_register_machine_does(case):
    problem, genotype = case
    expected = execute(read(genotype), problem, genotype.representation)
    assert genotype.program(problem.X).tolist() == expected
    searched = cgp.Evolution(problem, start=genotype).error
    assert searched == pytest.approx(abs(expected - problem.y).sum(), rel=1e-12)


@settings(max_examples=100)
@given(cases())
def test_dropping_ineffective_code_changes_nothing(case):
    problem, genotype = case
    lgp, ours = genotype.representation, read(genotype)
    listed = lgp.instructions(genotype)
    assert [(i.function.name, i.target, list(i.operands)) for i in listed] == [
        (name, target, [f"{bank}{k}" for bank, k in operands]) for name, target, operands in ours
    ]
    needed, effective = {("r", k) for k in range(problem.y.shape[1])}, []
    for _, target, operands in reversed(ours):  # Brameier & Banzhaf's backward pass
        effective.insert(0, ("r", target) in needed)
        if effective[0]:
            needed = needed - {("r", target)} | set(operands)
    assert [i.effective for i in listed] == effective
    kept = [instruction for instruction, keep in zip(ours, effective, strict=True) if keep]
    assert execute(kept, problem, lgp) == execute(ours, problem, lgp)


def test_the_listing_comments_out_ineffective_instructions():
    problem = problems.regression([[0, 0]], [0])
    bits = "010 01 11 11", "000 10 001 10", "001 00 001 10", "111"
    genes = [int(bit) for bit in "".join(bits).replace(" ", "")]
    lgp = cgp.LGP(bits=len(genes))
    genotype = lgp.genotype(problem, genes)
    assert lgp.listing(genotype) == "  r1 = x1 * x1\n# r2 = r1 + x0\n  r0 = r1 - x0"
    assert [i.bits for i in lgp.instructions(genotype)] == [range(9), range(9, 19), range(19, 29)]


def test_even_functions_pass_over_a_surplus_field():
    genes = [int(bit) for bit in "101 111 011 00 10 11 110".replace(" ", "")]
    lgp = cgp.LGP(bits=len(genes), even_functions=True)
    genotype = lgp.genotype(problems.mexican_hat(constants=()), genes)
    assert [(str(i), i.bits) for i in lgp.instructions(genotype)] == [("r0 = x / y", range(6, 15))]
    cells = [group.cells for group in groups_of(genotype)]
    assert cells == [["101111011", "00", "10", "11"], ["110"]]


@pytest.mark.parametrize(("even", "shares"), [(False, [2, 2, 2, 1, 1]), (True, [1.6] * 5)])
def test_the_share_of_each_function_at_creation_and_after_mutations(even, shares):
    lgp = cgp.LGP(bits=200_000, mutation=cgp.PerGene(0.1), even_functions=even)
    first = lgp.random(problems.mexican_hat(), 0)
    for genotype in first, reduce(cgp.Genotype.mutated, range(20), first):
        counts = np.bincount(genotype.program.instructions[1:, 0])
        assert 8 * counts / counts.sum() == pytest.approx(shares, abs=0.1)


def test_even_functions_change_nothing_where_wrapping_is_even():
    for problem in problems.heart(0), problems.adder(1):  # eight functions, and four
        plain, even = (cgp.LGP(even_functions=x).random(problem, 0) for x in (False, True))
        assert plain.program == even.program


@pytest.mark.parametrize(("initial", "expected"), [(0, 5), (1, 6)])
def test_an_unwritten_register_holds_the_initial_value(initial, expected):
    problem, lgp = problems.regression([[5]], [0]), cgp.LGP(bits=9, initial=initial)
    genotype = lgp.genotype(problem, [0, 0, 0] + [0, 0] + [0, 1, 1] + [1])
    assert lgp.listing(genotype).strip() == "r0 = r3 + x0"
    assert problem.verify(genotype.program)[0] == problem.error(genotype.program) == expected
    assert genotype.program.size == 1


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: cgp.LGP(bits=0), "bits"),
        (lambda: cgp.LGP(initial=2), "initial must be a whole number from 0 to 1"),
        (lambda: cgp.LGP(initial=1).random(problems.adder(1)), "initial=1 needs real functions"),
        (lambda: cgp.LGP().random(problems.multiplier(3)), "register for each of 6 outputs"),
        (lambda: cgp.LGP(sources=1).random(problems.adder(1, ["mux"])), "more LGP sources"),
        (lambda: cgp.LGP(bits=9).listing(cgp.LGP().random(problems.adder(1))), "needs 9 genes"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
