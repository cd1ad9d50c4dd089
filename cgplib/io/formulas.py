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
from typing import Any, NamedTuple

from cgplib.functions import Function
from cgplib.io.steps import Names, Steps, comments, is_own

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
_TAME = ("add", "sub", "mul", "sin", "cos", "sqrt")  # finite, short of overflow near 1e308
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "&": 0, "|": 0, "^": 0}


class Term(NamedTuple):
    head: str | Function  # an operator, a NumPy function's name, or a user's function
    parts: tuple[Term | str | float, ...]  # a string is a name


Part = Term | str | float
Equation = tuple[str, Part]


def term(function: Function, operands: list[Part]) -> Part:
    """A function applied to operands, taken apart as its template prints it."""

    def build(node: Any) -> Part:
        match node:
            case ast.Set(elts=[ast.Constant(value=int(k))]):  # {0}
                return operands[k]
            case ast.BinOp():
                return Term(_OPERATORS[type(node.op)], (build(node.left), build(node.right)))
            case ast.UnaryOp():
                return Term(_OPERATORS[type(node.op)], (build(node.operand),))
            case ast.Call(func=ast.Name(id=name)):
                return Term(name, tuple(map(build, node.args)))
        return node.value

    return Term(function, tuple(operands)) if is_own(function) else build(_parsed(function))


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
            reads[slot] += 1 if is_own(function) else function.template.count(f"{{{k}}}")
    parts: dict[int, Part] = {**dict(enumerate(inputs)), **steps.numbers}
    output_at = dict(zip(steps.outputs[::-1], outputs[::-1], strict=True))
    lengths: Counter[int] = Counter()
    lines: list[Equation] = []
    for slot, function, operands in steps.steps:
        parts[slot] = term(function, [parts[k] for k in operands])
        lengths[slot] = 1 + sum(lengths[k] for k in operands)
        if slot in output_at or reads[slot] > 1 or lengths[slot] >= LONGEST:
            name = output_at.get(slot) or fresh(f"n{len(lines) + 1}")
            lines.append((name, parts[slot]))
            parts[slot], lengths[slot] = name, 0
    wires = zip(outputs, (parts[slot] for slot in steps.outputs), strict=True)
    return inputs, lines + [(name, part) for name, part in wires if part != name], outputs


def _rule(steps: Steps) -> list[str]:
    fallback = _digits(steps.interface.fallback)
    rule = f"A step whose result is not finite, such as a division by 0, gives {fallback}."
    risky = any(is_own(function) or function.name not in _TAME for function in steps.functions)
    return [rule] if steps.kind == "real" and risky else []


def _signed(whole: Term) -> Term:
    """a + -2 * x as a - 2 * x, which rounds alike."""
    match whole:
        case Term("+", (left, float(number))) if number < 0:
            return Term("-", (left, -number))
        case Term("+", (left, Term("*", (float(number), factor)))) if number < 0:
            return Term("-", (left, Term("*", (-number, factor))))
    return whole


def _digits(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _needs_brackets(whole: Term, k: int) -> bool:
    """The order of working is kept, since rounding and protection depend on it."""
    part = whole.parts[k]
    if not isinstance(part, Term):
        return not isinstance(part, str) and part < 0 and (k > 0 or len(whole.parts) == 1)
    if part.head not in _BINDING:
        return False
    inner, outer = _BINDING[str(part.head)], _BINDING.get(str(whole.head), 3)
    if len(whole.parts) == 1 or k > 0:
        return len(whole.parts) == 1 or inner <= outer
    return inner < outer or (inner == 0 and part.head != whole.head)


def _text(part: Part) -> str:
    if not isinstance(part, Term):
        if isinstance(part, str):
            return part if part.isidentifier() else repr(part)
        return _digits(part)
    part = _signed(part)
    head, texts = part.head, [_text(inner) for inner in part.parts]
    if head not in _OPERATORS.values():
        return f"{_text(getattr(head, 'name', str(head)))}({', '.join(texts)})"
    texts = [f"({text})" if _needs_brackets(part, k) else text for k, text in enumerate(texts)]
    return f"{head}{texts[0]}" if len(texts) == 1 else f" {head} ".join(texts)


def to_formula(program: Any, notes: Iterable[str] = ()) -> str:
    """An equation a line. A name that is not a single word stands in quotes."""
    steps = Steps(program)
    lines = [f"{_text(name)} = {_text(part)}" for name, part in equations(steps)[1]]
    return "\n".join([*comments("#", notes), *lines, *comments("#", _rule(steps))]) + "\n"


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


def _latex(part: Part) -> str:
    if not isinstance(part, Term):
        if isinstance(part, str):
            return _latex_name(part)
        digits, _, exponent = _digits(part).partition("e")
        return rf"{digits}{{\times}}10^{{{int(exponent)}}}" if exponent else digits
    part = _signed(part)
    head, texts = part.head, [_latex(inner) for inner in part.parts]
    if head in _LATEX_FORMS:
        return _LATEX_FORMS[str(head)].format(*texts)
    if head not in _BINDING:
        return rf"{_latex_name(getattr(head, 'name', str(head)))}\left({', '.join(texts)}\right)"
    for k, inner in enumerate(part.parts):
        if _needs_brackets(part, k) and getattr(inner, "head", None) != "/":
            texts[k] = rf"\left({texts[k]}\right)"
    operator = _LATEX_OPERATORS.get(str(head), head)
    return f"{operator}{texts[0]}" if len(texts) == 1 else f" {operator} ".join(texts)


def to_latex(program: Any, notes: Iterable[str] = ()) -> str:
    """An `align*` environment, for amsmath or a notebook."""
    steps = Steps(program)
    lines = [f"{_latex(name)} &= {_latex(part)}" for name, part in equations(steps)[1]]
    lines += [rf"&\text{{{rule}}}" for rule in _rule(steps)]
    body = [r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}"]
    return "\n".join([*comments("%", notes), *body]) + "\n"
