"""What one notebook leaves in a results folder.

<paper>/table_03.csv, figure_08.png ...     what it showed
<paper>/runs/<section>.<experiment>.csv     a row per run, without its timing
<paper>/runs/<section>.json                 the list of those, its claims and its scores
"""

from __future__ import annotations

import io
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.saved import checksum

Name = str | tuple[Any, ...]
OUTCOME = ["seed", "solved", "error", "evaluations", "stop_reason", "genes_crc"]  # of a run


@dataclass
class Results:
    section: str  # The notebook, as "<its folder>/<its name>".
    settings: dict[str, Any] = field(default_factory=dict)  # The notebook's runs, seed and quick.
    experiments: dict[str, dict[str, Any]] = field(default_factory=dict)
    exhibits: dict[str, dict[str, Any]] = field(default_factory=dict)  # Tables and figures.
    claims: dict[str, dict[str, Any]] = field(default_factory=dict)
    scores: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    confirmed: bool = False  # Whether its verdicts and scores come from a confirmatory study.
    quoted: dict[str, Any] = field(default_factory=dict)  # Further values for the article.
    overrides: dict[str, Any] | None = None  # `reproduce` sets it once the notebook has ended.
    machine: dict[str, str] = field(default_factory=dict)  # With the version and hash of the code.

    @classmethod
    def read(cls, folder: Path, section: str) -> Results | None:
        """A section's results, or None if they are absent or damaged."""
        try:
            return cls(**json.loads((folder / cls(section).path).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return None

    @classmethod
    def read_all(cls, folder: Path, paper: str = "*") -> list[Results]:
        paths = sorted(folder.glob(f"{paper}/runs/*.json"))
        found = (cls.read(folder, f"{path.parts[-3]}/{path.stem}") for path in paths)
        return [results for results in found if results]

    def text(self) -> str:
        known = {name: value for name, value in asdict(self).items() if value or name != "quoted"}
        return json.dumps(known, indent=1, ensure_ascii=False) + "\n"

    @property
    def paper(self) -> str:
        return self.section.partition("/")[0]

    @property
    def name(self) -> str:
        return self.section.partition("/")[2]

    @property
    def path(self) -> str:
        return self.section.replace("/", "/runs/") + ".json"

    @property
    def full(self) -> bool:
        """Whether `reproduce` made these with the notebook's own settings."""
        return self.overrides == {}

    @property
    def files(self) -> list[str]:
        shown = [name for exhibit in self.exhibits.values() for name in exhibit["files"]]
        return [*shown, *map(self.records_path, self.experiments)]

    def records_path(self, experiment: str) -> str:
        return f"{self.path.removesuffix('.json')}.{experiment}.csv"

    def records(self, folder: Path, experiment: str) -> pd.DataFrame | None:
        """An experiment's records, or None if they are not as they were written."""
        try:
            records = parse_records((folder / self.records_path(experiment)).read_text("utf-8"))
            if digest(records) != self.experiments[experiment]["digest"]:
                return None
        except (FileNotFoundError, ValueError, KeyError):
            return None
        if "genes" in records:
            records["genes_crc"] = records.genes.map(checksum)
        return records if "seconds" in records else records.assign(seconds=float("nan"))

    def outcomes(self, folder: Path, experiment: str) -> dict[int, tuple]:
        """How each seed's run ended. Equal outcomes are what "identical records" means."""
        records = self.records(folder, experiment)
        rows = [] if records is None else records[OUTCOME].itertuples(index=False, name=None)
        return {row[0]: row for row in rows}


def check_section(section: str) -> None:
    if not isinstance(section, str) or not re.fullmatch(r"\w[\w -]*/\w[\w -]*", section):
        raise ValueError(
            "a notebook is named like 'folder/01_name', with letters, digits, blanks, _ and -, "
            f"not {section!r}"
        )


def concludes(section: str) -> bool:
    """Whether a notebook draws on the results of all the others in its folder."""
    return section.endswith("conclusions")


def slug(name: Name, letters: str = "a-z0-9") -> str:
    """A name as part of a file name: ("parity", 6, "ECGP-5") gives parity_6_ecgp-5."""
    text = name if isinstance(name, str) else " ".join(map(str, name))
    return re.sub(rf"[^{letters}.+-]+", "_", text.lower()).strip("_.")


def file_name(name: Name) -> str:
    """A `slug` that keeps letters such as λ, and that no file system finds too long."""
    text = slug(name, r"\w")
    return text if len(text.encode()) <= 120 else f"{text[:30]}_{fingerprint(text)[:12]}"


def parse_records(text: str) -> pd.DataFrame:
    # Python's float reads back every bit; the default parser of pandas 2 does not.
    reals = dict.fromkeys(["error", "test_error"], lambda cell: float(cell or "nan"))
    texts = dict.fromkeys(["genes", "genes_crc", "improvements"], str)
    return pd.read_csv(io.StringIO(text), converters=reals | texts)


def digest(records: pd.DataFrame) -> str:
    """Shows whether a file of records is whole."""
    return fingerprint(records.drop(columns="seconds", errors="ignore").to_dict("list"))
