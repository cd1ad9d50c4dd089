"""Truth tables as programs for logic write them: .pla, .plu and .truth."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from cgplib.io.cubes import FREE, OFF, ON, SILENT, Cubes, check_size, complete_table
from cgplib.io.source import Source

_PLA_SYMBOLS = dict(zip("01-~243", (OFF, ON, FREE, SILENT, FREE, ON, SILENT), strict=True))
_KEYWORDS = ("i", "o", "ilb", "ob", "p", "t", "type", "model", "name")


def listed_cubes(source: Source, target: str | Iterable[str]) -> Cubes:
    """Of any file that is not a table with columns."""
    if target or source.drop or source.header is not None:
        raise source.error("the file states its own signals, so give no target, --drop or --header")
    if source.kind == "blif":
        from cgplib.io.netlists import read_blif  # a PLA starts sooner without it

        return read_blif(source)
    return _read_truth(source) if source.kind == "truth" else _read_pla(source)


def _read_pla(source: Source) -> Cubes:
    """A .plu has the same keywords as a .pla, but a whole number for each signal."""
    file = Listing(source)
    width, words = file.inputs + file.outputs, file.rows[0][1].split()
    symbols = "".join(words)
    if source.unpacked_name.suffix.lower() == ".plu":
        packed = len(words) == width or len(symbols) != width
    else:
        packed = len(words) == width < len(symbols) and bool(symbols.strip("01-~"))
    return _plu_cubes(file) if packed else _pla_cubes(file)


class Listing:
    """What .pla and .plu files share: keywords, comments, and numbered lines of words."""

    def __init__(self, source: Source) -> None:
        self.source, self.ended = source, False
        self.keywords: dict[str, tuple[int, list[str]]] = {}
        self.rows: list[tuple[int, str]] = []
        for line, text in enumerate(source.lines(), 1):
            text = text.partition("#")[0].replace("|", " ").strip()
            if self.ended:
                if text.lower().startswith(("0", "1", "-", ".i ")):
                    raise source.error("the table goes on after .e", line)
            elif text.startswith("."):
                self._keyword(line, *text.split())
            elif text and self.keywords:  # what stands above the first keyword is a title
                self.rows.append((line, text))
        self.inputs, self.outputs = self.number("i", 1), self.number("o", 1)
        check_size(source, self.keywords["o"][0], self.inputs, self.outputs)
        if not self.rows:
            raise source.error("the table has no rows")

    def _keyword(self, line: int, word: str, *values: str) -> None:
        keyword = word[1:].lower()
        self.ended = keyword in ("e", "end")
        if keyword not in _KEYWORDS and not self.ended:
            known = ", ".join(f".{keyword}" for keyword in (*_KEYWORDS, "e"))
            raise self.source.error(f"{word!r} is not supported; only {known} are", line)
        if self.keywords.setdefault(keyword, (line, list(values)))[1] != list(values):
            raise self.source.error(f"{word} is given twice", line)
        if keyword == "i":
            check_size(self.source, line, self.number("i", 1), 1)

    def number(self, keyword: str, least: int) -> int:
        line, values = self.keywords.get(keyword, (None, []))
        if len(values) != 1 or not values[0].isdecimal() or not least <= float(values[0]) < 1e18:
            cause = f"expected .{keyword} and a whole number of at least {least}"
            raise self.source.error(cause, line)
        return int(values[0])

    def cubes(self, symbols: np.ndarray, lines: np.ndarray, count: int, type: str) -> Cubes:
        """`count` is what .p counts. It is often left stale, so it only tells a file cut short."""
        for keyword in {"p", "t"} & set(self.keywords):
            if count < (stated := self.number(keyword, 0)) and not self.ended:
                cause = f"the file ends after {count} of {stated} rows; if that is all, add .e"
                raise self.source.error(cause, self.rows[-1][0])
        names = []
        for keyword, wanted in (("ilb", self.inputs), ("ob", self.outputs)):
            line, given = self.keywords.get(keyword, (None, []))
            if keyword == "ob" and 0 < len(given) < wanted:  # as in some of espresso's examples
                cause = f".ob names {len(given)} of the {wanted} outputs"
                self.source.notes.append(f"As {cause}, the rest are numbered.")
                given = given + [f"y{k}" for k in range(len(given), wanted)]
            if given and len(given) != wanted:
                raise self.source.error(f"expected {wanted} names, not {len(given)}", line)
            names.append(given or None)
        inputs, outputs = np.hsplit(symbols, [self.inputs])
        return Cubes(self.source, inputs, outputs, lines, names[0], names[1], type)


def _pla_cubes(file: Listing) -> Cubes:
    line, given = file.keywords.get("type", (0, ["fd"]))
    if (type := " ".join(given).lower()) not in ("f", "fd", "fr", "fdr"):
        raise file.source.error(f"the type must be f, fd, fr or fdr, not {type!r}", line)
    width, symbols = file.inputs + file.outputs, bytearray()
    lines: list[int] = []
    for line, text in file.rows:  # a long cube may go on over several lines
        text, begun = "".join(text.split()), len(symbols) % width
        if wrong := text.strip("".join(_PLA_SYMBOLS)):
            raise file.source.error(f"expected 0, 1, - or ~, not {wrong[0]!r}", line)
        symbols += bytes(map(_PLA_SYMBOLS.__getitem__, text))
        lines += [line] * (-(-len(symbols) // width) - len(lines))
        if begun + len(text) > width and (begun or len(text) % width):
            culprit = lines[(len(symbols) - len(text)) // width]
            break
    else:
        culprit = lines[-1] if len(symbols) % width else 0
    if culprit:
        cause = f"expected {file.inputs} input and {file.outputs} output symbols"
        raise file.source.error(cause, culprit)
    table = np.frombuffer(symbols, np.uint8).reshape(-1, width)
    if (silent := (table[:, : file.inputs] == SILENT).any(axis=1)).any():
        raise file.source.error("an input must be 0, 1 or -", lines[silent.argmax()])
    return file.cubes(table, np.array(lines), len(table), type)


def _plu_cubes(file: Listing) -> Cubes:
    width, numbers = file.inputs + file.outputs, []
    for line, text in file.rows:
        words = text.split()
        if len(words) != width or not all(
            w.isdecimal() and len(w) < 99 and int(w) < 2**64 for w in words
        ):
            raise file.source.error(f"expected {width} whole numbers of up to 64 bits", line)
        numbers.append([int(word) for word in words])
    packed = np.array(numbers, "<u8")
    # The file does not say how many rows a line holds, but the last input is 1 in its last row.
    height = max(1, int(packed[:, : file.inputs].max()).bit_length())
    bits = np.unpackbits(packed[:, :, None].view(np.uint8), axis=2, count=height, bitorder="little")
    lines = np.repeat([line for line, _ in file.rows], height)
    return file.cubes(bits.swapaxes(1, 2).reshape(-1, width), lines, len(packed), "fr")


def _read_truth(source: Source) -> Cubes:
    """A line of digits for each output. Row 0 comes last, and input 0 is its lowest bit."""
    texts = (text.partition("#")[0].strip() for text in source.lines())
    rows = {line: text for line, text in enumerate(texts, 1) if text}
    length = len(next(iter(rows.values()), ""))
    inputs = max(1, (length - 1).bit_length())
    check_size(source, None, inputs, len(rows))
    for line, text in rows.items():
        if wrong := re.search("[^01]", text):
            raise source.error(f"expected binary digits, not {wrong[0]!r}", line)
        if len(text) != 2**inputs:
            cause = f"expected {2**inputs:,} digits, one for each row, but found {len(text):,}"
            raise source.error(f"{cause}; if these are columns, put blanks between them", line)
    if not rows:
        raise source.error("the table has no rows")
    if source.unpacked_name.suffix.lower() != ".truth":
        bits = (len(rows) - 1).bit_length()
        if bits > 1 and len({text[:bits] for text in rows.values()}) == 2**bits:  # they count up
            cause = "if each line is an output, name the file .truth"
            raise source.error(f"{cause}; if it is a row, put blanks between its columns")
        source.notes.append("Read each line as one output, as in a .truth file.")
    digits = np.frombuffer("".join(rows.values()).encode(), np.uint8) - ord("0")
    # With an axis for each input, the last input comes first, so turn the axes round.
    table = digits.reshape(len(rows), length)[:, ::-1].reshape(len(rows), *(2,) * inputs).T
    return complete_table(source, table.reshape(length, len(rows)))
