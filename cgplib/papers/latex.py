"""Any text as LaTeX that compiles, and shows that text, with no package beyond LaTeX's own."""

import unicodedata

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SYMBOLS = "cdot times div pm geq leq approx neq to leftarrow infty surd lnot land lor oplus"
_COMMANDS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)),
    **dict(zip("·×÷±≥≤≈≠→←∞√¬∧∨⊕", _SYMBOLS.split(), strict=True)),
}
_ESCAPES = (
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: f"${char}$" for char in "<>|"}
    | {char: f"{{{char}}}" for char in "[]*"}  # After a row's \\, they would be its options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "−": "$-$"}
    | {char: f"$\\{command}$" for char, command in _COMMANDS.items()}
    | {char: f"$^{digit}$" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {char: f"$_{digit}$" for digit, char in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_IN_EVERY_FONT = "ßøØæÆœŒłŁµ°§–—‘’“”…"


def escaped(text: str) -> str:
    words = unicodedata.normalize("NFC", text).split()  # An empty line would end a caption.
    return "".join(map(_character, " ".join(words)))


def _character(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if not char.isprintable():
        return ""
    if char.isascii() or char in _IN_EVERY_FONT or _is_plainly_accented(char):
        return char
    # XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, so it prints the number.
    return rf"\ifdefined\Umathchar {char}\else{{[U+{ord(char):04X}]}}\fi{{}}"


def _is_plainly_accented(char: str) -> bool:
    """Whether it is a European letter whose accent LaTeX's default font has."""
    parts = unicodedata.normalize("NFD", char)  # The letter, and then its accents.
    return char <= "ž" and parts[0].isascii() and "\N{COMBINING OGONEK}" not in parts
