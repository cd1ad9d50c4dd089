"""A formula as a sum of products, in which x * y / x and y are the same thing.

Every product has a coefficient, so a search need not find out where the constants go.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

from cgplib.estimators.algebra import ADD, MUL, SUB
from cgplib.terms import Column, Term

COLUMN, BRACKET, EXP, LOG, FITTED = range(-5, 0)
SPECIAL = {EXP: "exp", LOG: "log"}  # functions whose algebra is known here
HIGHEST_POWER = 16


class Factor(NamedTuple):
    head: int  # COLUMN, BRACKET, EXP, LOG or the number of another function
    inner: Any  # a column's number, or a Sum
    exponent: Any = 1.0
    fitted: bool = False  # an exponent that is not fitted is a multiple of a half


class Product(NamedTuple):
    factors: tuple[Factor, ...]
    coefficient: Any


Sum = tuple[Product, ...]


ONE: Sum = (Product((), 1.0),)


def constant(value: float) -> Sum:
    return (Product((), float(value)),)


def alone(*factors: Factor) -> Sum:
    return (Product(factors, 1.0),)


def scaled(factor: float, formula: Sum) -> Sum:
    return tuple([Product(factors, float(factor) * c) for factors, c in formula])


def added(*formulas: Sum) -> Sum:
    total: dict[tuple, float] = {}
    for formula in formulas:
        for factors, coefficient in formula:
            total[factors] = total.get(factors, 0.0) + coefficient
    return tuple(sorted(Product(*pair) for pair in total.items() if pair[1])) or constant(0)


def _bracketed(formula: Sum) -> Product:
    """One coefficient in a bracket is needless, and becomes 1 or -1: x + 2, but 1 + 2 * exp(x)."""
    if len(formula) == 1:
        return formula[0]
    plain = all(factor.head == COLUMN for factor in formula[-1].factors)
    size = abs(formula[-1 if plain else 0].coefficient)
    inner = tuple([Product(factors, c / size) for factors, c in formula])
    return Product((Factor(BRACKET, inner),), size)


def multiplied(*formulas: Sum) -> Sum:
    products, bases = list(map(_bracketed, formulas)), dict[tuple, tuple[float, bool]]()
    for product in products:
        for head, inner, exponent, fitted in product.factors:
            before, was_fitted = bases.get((head, inner), (0.0, False))
            bases[head, inner] = before + exponent, fitted or was_fitted
    coefficient = math.prod(product.coefficient for product in products)
    if powers := [scaled(bases.pop(b)[0], b[1]) for b in list(bases) if b[0] == EXP]:
        bases[EXP, added(*powers)] = 1.0, False
    for (head, inner), power in list(bases.items()) if coefficient < 0 else ():
        odd = head == BRACKET and power in ((1, False), (-1, False))
        if odd and min(c for _, c in inner) < 0 and (head, scaled(-1, inner)) not in bases:
            bases[head, scaled(-1, inner)] = bases.pop((head, inner))  # -(a - b) is b - a
            coefficient = -coefficient
            break
    factors = tuple(sorted(Factor._make(b + power) for b, power in bases.items() if power[0]))
    match factors:
        case [Factor(head, inner, 1, False)] if head == BRACKET:
            return scaled(coefficient, inner)
    return (Product(factors, coefficient),)


def raised(formula: Sum, power: float, fitted: bool = False) -> Sum:
    factors, coefficient = _bracketed(formula)
    powers = [(factor, factor.exponent * power) for factor in factors]
    factors = tuple(Factor(*f[:2], e, fitted or f.fitted or bool(e % 0.5)) for f, e in powers)
    odd = not fitted and power % 2 == 1
    return multiplied((Product(factors, (coefficient if odd else abs(coefficient)) ** power),))


def applied(head: int, inner: Any) -> Sum:
    if head != EXP:
        return inner if head == BRACKET else alone(Factor(head, inner))
    outside, inside = [], []  # exp(x + 2 * log(y) + 1) is e * y ** 2 * exp(x)
    for factors, coefficient in inner:
        if not factors:
            outside.append(constant(math.exp(coefficient)))
        elif factors == (Factor(LOG, factors[0].inner),):
            outside.append(raised(factors[0].inner, coefficient, fitted=True))
        else:
            inside.append(Product(factors, coefficient))
    return multiplied(*outside, alone(Factor(EXP, tuple(inside))) if inside else ONE)


def tidied(formula: Sum, tolerance: float = 0) -> Sum:
    """Built afresh, with each exponent fixed if it is so near to a multiple of a half."""

    def power(head: int, inner: Any, exponent: float, _: bool) -> Sum:
        base = applied(head, inner if head == COLUMN else tidied(inner, tolerance))
        near = abs(exponent - round(2 * exponent) / 2) <= tolerance
        return raised(base, round(2 * exponent) / 2 if near else exponent, fitted=not near)

    return added(*(multiplied(constant(c), *(power(*f) for f in fs)) for fs, c in formula))


def with_constants(formula: Sum, new: Callable[[Any], Any]) -> Sum:
    """With `new(old)` in place of each coefficient and fitted exponent, in a fixed order."""

    def factor(head: int, inner: Any, exponent: Any, fitted: bool) -> Factor:
        inner = inner if head == COLUMN else with_constants(inner, new)
        return Factor(head, inner, new(exponent) if fitted else exponent, fitted)

    return tuple([Product(tuple([factor(*f) for f in fs]), new(c)) for fs, c in formula])


def _factors(formula: Sum) -> Iterator[Factor]:
    for product in formula:
        for factor in product.factors:
            yield factor
            yield from _factors(factor.inner) if factor.head != COLUMN else ()


def bases(formula: Sum) -> list[Sum]:
    """Its brackets and calls, without their exponents."""
    return [applied(f.head, f.inner) for f in _factors(formula) if f.head != COLUMN]


def ingredients(formula: Sum) -> frozenset[int]:
    """The functions that it calls, and FITTED if an exponent is."""
    heads = (head for f in _factors(formula) for head in (f.head, FITTED if f.fitted else f.head))
    return frozenset(heads) - {COLUMN, BRACKET}


def sites(formula: Sum) -> Iterator[tuple[Sum, Callable[[Sum], Sum]]]:
    """Each part, with a function that gives the whole formula with another part in its place."""

    def in_sum(k: int, new: Sum) -> Sum:
        return added(formula[:k], new, formula[k + 1 :])

    def in_product(k: int, at: int, put: Callable | None, new: Sum) -> Sum:
        factors, coefficient = formula[k]
        head, _, exponent, fitted = factors[at]
        base = applied(head, put(new)) if put else new
        rest = (Product(factors[:at] + factors[at + 1 :], coefficient),)
        return in_sum(k, multiplied(rest, raised(base, exponent, fitted)))

    yield formula, lambda new: new
    for k, product in enumerate(formula):
        if len(formula) > 1:
            yield (product,), partial(in_sum, k)
        for at, (head, inner, _, _) in enumerate(product.factors):
            if head != BRACKET:
                yield applied(head, inner), partial(in_product, k, at, None)
            for part, put in sites(inner) if head != COLUMN else ():
                yield part, partial(in_product, k, at, put)


def to_term(formula: Sum, numbers: dict[str, int]) -> Term:
    """`numbers` are those of the functions that it may use. KeyError if it needs another."""
    first, *others = sorted(formula, key=lambda each: (_is_negative(each), not each.factors))
    total = _product_term(*first, numbers)
    for each in others:
        sign, size = (SUB, -each.coefficient) if _is_negative(each) else (ADD, each.coefficient)
        total = (sign, total, _product_term(each.factors, size, numbers))
    return total


def _is_negative(product: Product) -> bool:
    return isinstance(product.coefficient, float) and product.coefficient < 0


def _product_term(factors: tuple[Factor, ...], coefficient: Any, numbers: dict[str, int]) -> Term:
    whole, roots = [(coefficient, 1)] * (coefficient != 1), []
    for head, inner, exponent, fitted in factors:
        base = Column(inner) if head == COLUMN else to_term(inner, numbers)
        if head not in (COLUMN, BRACKET):
            base = numbers[SPECIAL[head]] if head in SPECIAL else head, base
        if fitted and "power" in numbers:
            whole.append(((numbers["power"], base, exponent), 1))
        elif fitted:
            whole.append(((numbers["exp"], (MUL, exponent, (numbers["log"], base))), 1))
        else:
            whole.append((base, int(exponent)))
            roots += [(base, 1 if exponent > 0 else -1)] * bool(exponent % 1)
    if roots:
        side = max(n for _, n in roots)  # 1 / sqrt(x), not sqrt(1 / x)
        whole.append(((numbers["sqrt"], _ratio([(b, n * side) for b, n in roots], numbers)), side))
    return _ratio(whole, numbers)


def _ratio(powers: list[tuple[Term, int]], numbers: dict[str, int]) -> Term:
    above = _times([_repeated(base, n) for base, n in powers if n > 0] or [1.0])
    below = [_repeated(base, -n) for base, n in powers if n < 0]
    return (numbers["div"], above, _times(below)) if below else above


def _repeated(base: Term, n: int) -> Term:
    if n > HIGHEST_POWER:
        raise OverflowError("the exponent is too large to multiply out")
    return base if n == 1 else _times([_repeated(base, n // 2)] * 2 + [base] * (n % 2))


def _times(terms: list[Term]) -> Term:
    return reduce(lambda a, b: (MUL, a, b), terms)
