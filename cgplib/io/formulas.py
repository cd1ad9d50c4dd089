"""A program as equations to read: plain text or LaTeX.

A step that is read once is written where it is read. One that is read more often gets a line of
its own, since writing it out each time could double the length at every step.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from cgplib.functions import Function
from cgplib.io.straight_line import Names, Steps, comments
from cgplib.terms import Term, is_call, parts

LONGEST = 8  # steps on a line, beyond which a part gets its own
_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.Invert: "~",
    ast.USub: "-",
}
ALWAYS_FINITE = ("abs", "sin", "cos", "sqrt")  # as the templates use them
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "&": 0, "|": 0, "^": 0}

Equation = tuple[str, Term]


def term(function: Function, operands: list[Term]) -> Term:
    """A function applied to operands, taken apart as its template prints it.

    A head is an operator, the name of one of NumPy's functions, or a user's function.
    """

    def build(node: Any) -> Term:
        match node:
            case ast.Set(elts=[ast.Constant(value=int(k))]):  # {0}
                return operands[k]
            case ast.BinOp():
                return _OPERATORS[type(node.op)], build(node.left), build(node.right)
            case ast.UnaryOp():
                return _OPERATORS[type(node.op)], build(node.operand)
            case ast.Call(func=ast.Name(id=name)):
                return name, *map(build, node.args)
        return node.value

    return build(_parsed(function)) if function.built_in else (function, *operands)


@cache
def _parsed(function: Function) -> ast.expr:
    return ast.parse(function.template, mode="eval").body


def equations(steps: Steps) -> tuple[list[str], list[Equation], list[str]]:
    """The inputs' names, each equation in the order of working, and the outputs' names."""
    fresh = Names()
    inputs = [fresh(name) for name in steps.interface.inputs]
    outputs = [fresh(name) for name in steps.interface.outputs]
    reads = Counter(steps.outputs)
    for _, function, operands in steps.steps:
        for k, slot in enumerate(operands):
            reads[slot] += function.template.count(f"{{{k}}}") if function.built_in else 1
    terms: dict[int, Term] = dict(enumerate(inputs))
    terms |= {slot: float(number) for slot, number in steps.numbers.items()}
    output_at = dict(zip(steps.outputs[::-1], outputs[::-1], strict=True))
    lengths: Counter[int] = Counter()
    lines: list[Equation] = []
    for slot, function, operands in steps.steps:
        terms[slot] = term(function, [terms[k] for k in operands])
        lengths[slot] = 1 + sum(lengths[k] for k in operands)
        if slot in output_at or reads[slot] > 1 or lengths[slot] >= LONGEST:
            name = output_at.get(slot) or fresh(f"n{len(lines) + 1}")
            lines.append((name, terms[slot]))
            terms[slot], lengths[slot] = name, 0
    wires = zip(outputs, (terms[slot] for slot in steps.outputs), strict=True)
    return inputs, lines + [(name, part) for name, part in wires if part != name], outputs


def _rule(steps: Steps, lines: list[Equation]) -> list[str]:
    """The rule is not worth stating for sums and products, which overflow only near 1e308."""
    fallback = _digits(steps.interface.fallback)
    rule = f"A step whose result is not finite, such as a division by 0, gives {fallback}."
    heads = {part[0] for part in parts(right for _, right in lines) if is_call(part)}
    return [rule] if steps.kind == "real" and heads - {*"+-*", *ALWAYS_FINITE} else []


def _signed(whole: Term) -> Term:
    """a + -2 * x as a - 2 * x, which rounds alike."""
    match whole:
        case "+", left, float(number) if number < 0:
            return "-", left, -number
        case "+", left, ("*", float(number), factor) if number < 0:
            return "-", left, ("*", -number, factor)
    return whole


def _digits(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _needs_brackets(head: str, operands: list[Term], k: int) -> bool:
    """The order of working is kept, since rounding and protection depend on it."""
    part, unary = operands[k], len(operands) == 1
    if not is_call(part):
        return isinstance(part, float) and part < 0 and (k > 0 or unary)
    if part[0] not in _BINDING:
        return False
    inner, outer = _BINDING[part[0]], _BINDING.get(head, 3)
    if unary or k > 0:
        return unary or inner <= outer
    return inner < outer or (inner == 0 and part[0] != head)


def _text(part: Term) -> str:
    if isinstance(part, str):
        return part if part.isidentifier() else repr(part)
    if not is_call(part):
        return _digits(part)
    head, *operands = _signed(part)
    texts = list(map(_text, operands))
    if head not in _OPERATORS.values():
        return f"{_text(getattr(head, 'name', head))}({', '.join(texts)})"
    texts = [f"({t})" if _needs_brackets(head, operands, k) else t for k, t in enumerate(texts)]
    return f"{head}{texts[0]}" if len(texts) == 1 else f" {head} ".join(texts)


def to_formula(program: Any, notes: Iterable[str] = ()) -> str:
    """An equation a line. A name that is not a single word stands in quotes."""
    steps = Steps(program)
    _, lines, _ = equations(steps)
    body = [f"{_text(name)} = {_text(part)}" for name, part in lines]
    return "\n".join([*comments("#", notes), *body, *comments("#", _rule(steps, lines))]) + "\n"


_LATEX_FORMS = {
    "/": r"\frac{{{0}}}{{{1}}}",
    "~": r"\overline{{{0}}}",
    "abs": r"\left|{0}\right|",
    "sqrt": r"\sqrt{{{0}}}",
    "power": r"{{{0}}}^{{{1}}}",
}
_LATEX_OPERATORS = {"*": r"\cdot", "&": r"\land", "|": r"\lor", "^": r"\oplus"}
# For maths mode, where LaTeX and MathJax agree; inside \text they do not.
_LATEX_CHARACTERS = {char: "\\" + char for char in " &%$#_{}"} | {
    "\\": r"{\backslash}",
    "~": r"{\sim}",
    "^": r"{\wedge}",
}


def _latex_name(name: str) -> str:
    if match := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name

    def escaped(char: str) -> str:
        char = char if char.isprintable() else " "
        if char in _LATEX_CHARACTERS or (char.isascii() and char.isalnum()):
            return _LATEX_CHARACTERS.get(char, char)
        return f"{{{char}}}" if char.isascii() and char not in "'`\"-" else rf"\text{{{char}}}"

    return rf"\mathrm{{{''.join(map(escaped, name))}}}"


def _latex(part: Term) -> str:
    if isinstance(part, str):
        return _latex_name(part)
    if not is_call(part):
        digits, _, exponent = _digits(part).partition("e")
        return rf"{digits}{{\times}}10^{{{int(exponent)}}}" if exponent else digits
    head, *operands = _signed(part)
    texts = list(map(_latex, operands))
    if head in _LATEX_FORMS:
        return _LATEX_FORMS[head].format(*texts)
    if head not in _BINDING:
        return rf"{_latex_name(getattr(head, 'name', head))}\left({', '.join(texts)}\right)"
    for k, inner in enumerate(operands):
        if _needs_brackets(head, operands, k) and not (is_call(inner) and inner[0] == "/"):
            texts[k] = rf"\left({texts[k]}\right)"
    operator = _LATEX_OPERATORS.get(head, head)
    return f"{operator}{texts[0]}" if len(texts) == 1 else f" {operator} ".join(texts)


def to_latex(program: Any, notes: Iterable[str] = ()) -> str:
    """An `align*` environment, for amsmath or a notebook."""
    steps = Steps(program)
    _, lines, _ = equations(steps)
    rows = [f"{_latex(name)} &= {_latex(part)}" for name, part in lines]
    rows += [rf"&\text{{{rule}}}" for rule in _rule(steps, lines)]
    body = [r"\begin{align*}", " \\\\\n".join(rows), r"\end{align*}"]
    return "\n".join([*comments("%", notes), *body]) + "\n"
