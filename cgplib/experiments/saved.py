"""Finished runs, kept on disk as they end, so that interrupted work resumes."""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from cgplib.engine import SOURCE_KEY

Record = dict[str, Any]


def to_record(row: dict[str, Any]) -> Record:
    """A run as plain values. The genes stand for the program."""
    genes = genes_text(row["program"].genotype)
    return {
        "seed": int(row["seed"]),
        "solved": bool(row["solved"]),
        "error": float(row["error"]),
        "evaluations": int(row["evaluations"]),
        "stop_reason": row["stop_reason"],
        "seconds": round(row["seconds"], 6),
        "genes_crc": checksum(genes),
        "genes": genes,
        "improvements": row.get("improvements", ""),
    }


def improvements_text(history: np.ndarray) -> str:
    """A run's history in one cell of a table, to the last bit: "5:12.0 9:7.5"."""
    return " ".join(f"{evaluations:.0f}:{error!r}" for evaluations, error in history.tolist())


def history_of(improvements: str) -> np.ndarray:
    return np.array(improvements.replace(":", " ").split(), float).reshape(-1, 2)


def genes_text(genotype: Any) -> str:
    return " ".join(map(str, genotype.genes.tolist()))


def checksum(genes: str) -> str:
    """Stands for a run's genes where they are not kept."""
    return f"{zlib.crc32(genes.encode()):08x}"


class SavedRuns:
    """The runs of one experiment by this version of the core: a file with a line per run.

    Lines are only ever appended, so several processes can share the file. Each has a checksum,
    and one that a crash or a disk has damaged is as good as absent.
    """

    def __init__(self, folder: Path, settings_key: str) -> None:
        self.path = folder / SOURCE_KEY[:24] / f"{settings_key}.runs"

    def read(self) -> dict[int, Record]:
        """The whole records, by seed."""
        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        records = [json.loads(line[9:]) for line in lines if line == self._sealed(line[9:])]
        return {record["seed"]: record for record in records}

    def add(self, record: Record) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab", buffering=0) as file:
            # The newline comes first, to part this line from one that was cut short.
            file.write(b"\n" + self._sealed(json.dumps(record).encode()))

    def _sealed(self, text: bytes) -> bytes:
        return b"%08x %b" % (zlib.crc32(self.path.name.encode() + text), text)
