"""A user's file: unpacked, decoded, and known by its content rather than its name."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

MAX_UNPACKED = 500 * 10**6  # bytes
HEAD = 2**16  # bytes that the kind of a file is judged by
WORKBOOKS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_BINARY_KINDS = {
    rb"%PDF-\d": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": "a picture",
    rb"PAR1\x15": "a Parquet file",
    rb"ARROW1\0": "a Feather file",
    rb"\x89HDF|MATLAB \d\.\d MAT": "an HDF5 or MATLAB file",
    rb"\x93NUMPY": "a NumPy array",
    rb"SQLite format 3\0": "an SQLite database",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar *\0": "an archive to unpack first",
}
_TEXT_KINDS = {
    r'\s*(\{\s*"|\[\s*[{[])': "JSON",
    r"(?i)\s*<(\?xml|!doctype|html|table|svg)\b": "XML or HTML",
    r"(?im)(.*\n)*?@relation\s": "an ARFF file",
    r"(.*\n)*?(endmodule\b| *assign \S+ = )": "Verilog",
    r"a[ai]g( \d+){5}": "an AIGER circuit",
    r"version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
}


class FileError(ValueError):
    """A fault in a user's file."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(f"{path}{f', line {line}' if line else ''}: {cause}")


@dataclass
class Source:
    """A file, and how its owner asks for it to be read."""

    path: Path
    sheet: str | int | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    drop: str | Iterable[str] = ()
    decimal: str | None = None
    notes: list[str] = field(default_factory=list, init=False)  # what was skipped or assumed

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        if not isinstance(self.header, bool | None):  # to pandas, 0 means that there is one
            raise TypeError(f"header must be True, False or None, not {self.header!r}")
        self.content, self.workbook = self._unpacked(self.path.read_bytes())
        if self.workbook:
            return
        if self.sheet is not None:
            raise self.error("this is not a workbook, so give no --sheet")
        self._refuse(_BINARY_KINDS, self.content[:512], re.DOTALL)
        self._recode()
        if self.kind == "table":
            self._refuse(_TEXT_KINDS, self.head)

    def error(self, cause: str, line: int | None = None) -> FileError:
        return FileError(self.path, line, cause)

    def lines(self) -> IO[str]:
        return io.TextIOWrapper(io.BytesIO(self.content), "utf-8-sig")

    @cached_property
    def head(self) -> str:
        return "" if self.workbook else self.lines().read(HEAD)

    @cached_property
    def unpacked_name(self) -> Path:
        return Path(re.sub(r"(?i)(?<=.)\.(gz|bz2|xz|zst|zip)$", "", self.path.name))

    @cached_property
    def kind(self) -> str:
        """blif, pla (for .plu too), truth or table. The name counts only if the content is mute."""
        if re.search(r"(?m)^[ \t]*\.(inputs|names)\s", self.head):
            return "blif"
        if re.search(r"(?im)^[ \t]*\.(i|o|mv)[ \t]+\d", self.head):
            return "pla"
        named = self.unpacked_name.suffix.lower()[1:].replace("plu", "pla")
        if named in ("blif", "pla", "truth") and self.head and not re.search("[,;]", self.head):
            return named
        rows = re.sub("#.*", "", self.head).strip()
        return "truth" if re.fullmatch(r"[01]{4,}(?:\s*\n\s*[01]+)*", rows) else "table"

    def _refuse(self, kinds: dict, head: str | bytes, flags: int = 0) -> None:
        for signature, kind in kinds.items():
            if re.match(signature, head, flags):
                raise self.error(f"this is {kind}; tables are read from text and workbooks")

    def _unpacked(self, content: bytes) -> tuple[bytes, str | None]:
        """What is inside any compression, and its extension if that is a workbook."""
        try:
            for _ in range(2):  # a workbook or a compressed file may have been zipped again
                if _BINARY.search(content, 0, HEAD):
                    from xopen import xopen  # not worth importing for a text file

                    content = self._limited(xopen(io.BytesIO(content), "rb", threads=0))
                if not content.startswith((b"PK\3\4", b"PK\5\6")):
                    break
                archive = zipfile.ZipFile(io.BytesIO(content))
                self._check_size(sum(member.file_size for member in archive.infolist()))
                for name in WORKBOOKS.keys() & archive.namelist():
                    return content, WORKBOOKS[name]
                content = self._limited(archive.open(self._only_file(archive.namelist())))
        except (FileError, MemoryError):
            raise
        except Exception as error:  # each library of compression has errors of its own
            cause = "it needs a password" if "password" in str(error) else "cut short or damaged"
            raise self.error(f"the file cannot be unpacked: {cause}") from error
        return content, "xls" if content.startswith(b"\xd0\xcf\x11\xe0") else None

    def _limited(self, stream: IO[bytes]) -> bytes:
        content = io.BytesIO()
        while chunk := stream.read(2**20):
            content.write(chunk)
            self._check_size(content.tell())
        return content.getvalue()

    def _check_size(self, size: int) -> None:
        if size > MAX_UNPACKED:
            raise self.error(f"the file unpacks to more than the limit, {MAX_UNPACKED / 1e6:g} MB")

    def _only_file(self, names: list[str]) -> str:
        if "[Content_Types].xml" in names:
            raise self.error("this is an Office document, but not a workbook")
        files = [name for name in names if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        if len(files) != 1:
            listed = ", ".join(map(repr, files[:5])) + ", ..." * (len(files) > 5)
            raise self.error(f"this zip holds {len(files)} files ({listed}); unpack it first")
        return files[0]

    def _recode(self) -> None:
        """Leave `content` as UTF-8 that is known to be sound."""
        try:
            text = self.content.decode(self.encoding)
            cause = "a NUL character has no place in text; remove it"
        except LookupError:
            raise ValueError(f"unknown encoding {self.encoding!r}; try cp1252 or utf-16") from None
        except UnicodeDecodeError as error:
            text = self.content[: error.start].decode(self.encoding, "replace") + "\0"
            cause = f"this is not {self.encoding.upper()} text; give its --encoding, such as cp1252"
        if (fault := text.find("\0")) < 0:
            self.content = self.content if self.encoding == "utf-8" else text.encode()
        elif len(_BINARY.findall(self.content, 0, 200)) > 3:
            raise self.error("this is a binary file, or else text that needs --encoding utf-16")
        else:
            raise self.error(cause, len(text[: fault + 1].splitlines()))
