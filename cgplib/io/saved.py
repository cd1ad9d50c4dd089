"""Runs and programs as versioned JSON. Loading builds known kinds of object, and runs no code."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import json
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.functions import FUNCTIONS, Function, primitive
from cgplib.io.own_functions import alone, is_own
from cgplib.problems import Problem
from cgplib.problems.user_fitness import Fitness, Simulation, _OnRows
from cgplib.program import Interface, Program
from cgplib.representations import Genotype, Mutation, Representation
from cgplib.search.base import Search
from cgplib.search.run import Run

FORMAT, VERSION = "cgplib", 1


def _kinds() -> dict[str, type]:
    """All that a file can ask for, by a name that says nothing of where it is defined."""

    def family(kind: Any) -> Iterator[Any]:
        if kind.__module__.startswith("cgplib.") and dataclasses.is_dataclass(kind):
            yield kind
        for child in kind.__subclasses__():
            yield from family(child)

    roots = Run, Program, Problem, Representation, Mutation, Search, _OnRows
    return {kind.__name__.strip("_"): kind for root in roots for kind in family(root)}


def _name(own: Any) -> str:
    name = getattr(own, "__name__", None) or getattr(own, "name", type(own).__name__)
    return name.strip("<>")


def _checksum(document: dict) -> str:
    contents = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()[:16]


def to_json(thing: Run | Program) -> str:
    interface = thing.genotype.interface if isinstance(thing, Run) else thing.interface
    content = thing if isinstance(thing, Run) else dataclasses.replace(thing, genotype=None)
    document = {"format": FORMAT, "version": VERSION}
    document |= {"interface": _fields(interface), "content": _encode(content)}
    return json.dumps(document | {"checksum": _checksum(document)}, indent=1) + "\n"


def _fields(value: Any) -> dict[str, Any]:
    """Everything in a file shares one interface, which is written once."""
    names = (field.name for field in dataclasses.fields(value) if field.init)
    return {name: _encode(getattr(value, name)) for name in names if name != "interface"}


def _encode(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [_encode(item) for item in value]
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in "biuf":
            return {"type": "labels", "values": _encode(value.tolist())}
        data = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return {"type": "array", "dtype": value.dtype.str, "shape": value.shape, "data": data}
    if isinstance(value, Genotype):
        genes, representation = " ".join(map(str, value.genes.tolist())), value.representation
        return {"type": "Genotype", "representation": _encode(representation), "genes": genes}
    if isinstance(value, Function):
        if not is_own(value):
            return {"type": "function", "name": value.name}
        return {"type": "own", "name": value.name, "kind": value.kind, "sample": _sample(value)}
    if _kinds().get(name := type(value).__name__.strip("_")) is type(value):
        return {"type": name, **_fields(value)}
    return {"type": "own", "name": _name(value)}


def _sample(function: Function) -> list[float]:
    """What a user's primitive gives on fixed rows, so that an edit to it is noticed."""
    if function.kind == "boolean":
        return list(map(float, function.truth_table()))
    values = [0, 1e-12, -1e-4, 0.3, -0.7, 1, -1, 2.5, -6, 40, -300, 1e4, -1e7]
    picks = np.arange(3 * len(values))[:, None]
    picks = picks + picks // len(values) * 3 * np.arange(function.arity)
    return alone(function, fallback=-0.123)(np.take(values, picks, mode="wrap")).ravel().tolist()


class Refusal(ValueError):
    """The file is sound, but cannot be loaded as asked."""


def load(path: str | Path, functions: Iterable | Mapping[str, Any] = ()) -> Any:
    """The Run or Program in a file. Go on with `evolve(run.problem, start=run)`.

    No code is ever saved, so give in `functions` each primitive, operator or fitness function of
    your own that the run used: a list, or a dictionary by the names under which they were saved.
    """
    functions = [functions] if callable(functions) or isinstance(functions, Function) else functions
    if isinstance(functions, Mapping):
        given = list(functions.items())
    else:
        given = [(_name(own), own) for own in functions]
    data = Path(path).read_bytes()
    try:
        document = json.loads(data)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise Refusal("this is not a run or program saved by cgplib")
        if document["version"] != VERSION:
            raise Refusal(f"it is in format version {document['version']!r}, not {VERSION}")
        if document["checksum"] != _checksum(document):
            raise ValueError("its checksum does not match")
        return _checked(_Reader(given, document["interface"]).decode(document["content"]))
    except Refusal as error:
        raise ValueError(f"{path}: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, zlib.error) as e:
        raise ValueError(f"{path}: the file is damaged, or is not a saved run: {e}") from None


class _Reader:
    def __init__(self, given: list[tuple[str, Any]], interface: dict) -> None:
        self.given, self.kinds = given, _kinds()
        self.interface = Interface(**{key: self.decode(v) for key, v in interface.items()})

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self.decode, value))
        if not isinstance(value, dict):
            return value
        kind, fields = value["type"], {k: self.decode(v) for k, v in value.items() if k != "type"}
        match kind:
            case "float":
                return float(fields["value"])
            case "labels":
                return np.array(fields["values"])
            case "array":
                return _array(**fields)
            case "function":
                checks.one_of("function", fields["name"], FUNCTIONS)
                return FUNCTIONS[fields["name"]]
            case "own":
                return self._own(**fields)
            case "Genotype":
                genes = np.array(fields["genes"].split(), np.int64)
                return fields["representation"].genotype(self.interface, genes)
        if kind not in self.kinds:
            raise Refusal(f"it holds a {kind!r}, which this version of cgplib does not know")
        if "interface" in self.kinds[kind].__dataclass_fields__:  # type: ignore[attr-defined]
            fields["interface"] = self.interface
        return self.kinds[kind](**fields)

    def _own(self, name: str, kind: str | None = None, sample: tuple = ()) -> Any:
        found = [own for given_name, own in self.given if given_name == name]
        if not found:
            raise Refusal(f"it needs your own {name!r}; give that in load(path, functions=[...])")
        if kind is None:
            return found[0]
        for own in found:
            function = own if isinstance(own, Function) else primitive(own, kind, name)
            now = _sample(function)
            if len(now) == len(sample) and np.allclose(now, sample, rtol=1e-12, atol=0):
                return function
        raise Refusal(f"your function {name!r} no longer gives the values it gave when saved")


def _array(dtype: str, shape: tuple[int, ...], data: str) -> np.ndarray:
    if np.dtype(dtype).kind not in "biuf":
        raise ValueError(f"an array must hold numbers, not {dtype!r}")
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = zlib.decompressobj().decompress(base64.b64decode(data), size + 1)
    return np.frombuffer(raw, dtype).reshape(shape).copy()


def _checked(thing: Any) -> Run | Program:
    """The kernels trust the shapes of what they are given."""
    if isinstance(thing, Program):
        thing.code()
        return thing
    problem, interface = thing.problem, thing.genotype.interface
    problem.check_fits(interface)
    widths = dict.fromkeys(("inputs", "X"), interface.inputs)
    widths |= dict.fromkeys(("outputs", "care", "y"), interface.outputs)
    tables = {k: v for k, v in vars(problem).items() if k in widths and isinstance(v, np.ndarray)}
    if type(problem) in _kinds().values() and (
        len({len(table) for table in tables.values()}) > 1
        or any(t.shape[1:] not in ((), (len(widths[name]),)) for name, t in tables.items())
    ):
        raise ValueError("the problem's tables do not fit together")
    if isinstance(problem, Fitness | Simulation):  # the user's function may have been edited
        error, solved = problem.verify(thing.program)
        return dataclasses.replace(thing, error=error, solved=solved)
    return thing
