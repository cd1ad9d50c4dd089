"""Runs and programs as versioned JSON. Loading builds known kinds of object, and runs no code."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import inspect
import json
import math
import reprlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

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
OFFSPRING = 200  # by which a user's operator is known again
MAX_STEPS = 10_000_000  # of a program, over all its passes


@cache
def _kinds() -> dict[str, type]:
    """All that a file can ask for, by a name that says nothing of where it is defined."""

    def family(kind: Any) -> Iterator[Any]:
        if kind.__module__.startswith("cgplib.") and dataclasses.is_dataclass(kind):
            yield kind
        for child in kind.__subclasses__():
            yield from family(child)

    roots = Run, Program, Problem, Representation, Mutation, Search, _OnRows
    return {kind.__name__.strip("_"): kind for root in roots for kind in family(root)}


def _is_known(value: Any) -> bool:
    return type(value) in _kinds().values()


def _name(own: Any) -> str:
    name = getattr(own, "__name__", None) or getattr(own, "name", type(own).__name__)
    return str(name).strip("<>")


def _arguments(own: Any) -> int | None:
    """It tells two lambdas apart, such as an operator and a fitness function."""
    function = getattr(own, "py_func", own)
    return function.__code__.co_argcount if inspect.isfunction(function) else None


def _own_parts(value: Any) -> Iterator[Any]:
    """A user's functions and objects, out of whatever holds them: an Operator, a CGP, a problem."""
    if _is_known(value) or isinstance(value, Interface | Genotype):
        value = [getattr(value, field.name) for field in dataclasses.fields(value) if field.init]
    if isinstance(value, tuple | list):
        for item in value:
            yield from _own_parts(item)
    elif isinstance(value, Function):
        yield from [value] * is_own(value)
    elif not isinstance(value, str | Real | np.generic | np.ndarray | None):
        yield value


def _checksum(document: dict) -> str:
    contents = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()[:16]


def to_json(thing: Run | Program) -> str:
    interface = thing.genotype.interface if isinstance(thing, Run) else thing.interface
    content = thing if isinstance(thing, Run) else dataclasses.replace(thing, genotype=None)
    document = {"format": FORMAT, "version": VERSION}
    document |= {"interface": _fields(interface), "content": _encode(content)}
    if isinstance(thing, Run) and list(_own_parts(thing.representation)):
        first, again = _offspring(thing.genotype), _offspring(thing.genotype)
        if first == again:  # or it draws from a generator of its own, and only its name can tell
            document["offspring"] = first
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
    if _is_known(value):
        return {"type": type(value).__name__.strip("_"), **_fields(value)}
    return {"type": "own", "name": _name(value), "arguments": _arguments(value)}


def _sample(function: Function) -> list[float]:
    """What a user's primitive gives on fixed rows, so that an edit to it is noticed."""
    if function.kind == "boolean":
        return list(map(float, function.truth_table()))
    values = [0, 1e-12, -1e-4, 0.3, -0.7, 1, -1, 2.5, -6, 40, -300, 1e4, -1e7]
    picks = np.arange(3 * len(values))[:, None]
    picks = picks + picks // len(values) * 3 * np.arange(function.arity)
    return alone(function, fallback=-0.123)(np.take(values, picks, mode="wrap")).ravel().tolist()


def _offspring(genotype: Genotype) -> str:
    """A digest of what a user's operator makes from fixed seeds, so that an edit is noticed."""
    digest = hashlib.sha256()
    for seed in range(OFFSPRING):
        with suppress(Exception):  # an operator that fails now and then must not cost the run
            genotype = genotype.mutated(seed)
        digest.update(genotype.genes.astype("<u4").tobytes())
    return digest.hexdigest()[:16]


class Refusal(ValueError):
    """The file is sound, but cannot be loaded as asked."""


_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
    *(RecursionError, zlib.error),
)


def load(path: str | Path, functions: Iterable | Mapping[str, Any] = ()) -> Any:
    """The Run or Program in a file. Go on with `evolve(run.problem, start=run)`.

    No code is ever saved, so give in `functions` each primitive, operator or fitness function of
    your own that the run used: a list, or a dictionary by the names under which they were saved.
    """
    if isinstance(functions, Mapping):
        given = [(name, own) for name, held in functions.items() for own in _own_parts(held)]
    else:
        listed = list(functions) if isinstance(functions, Iterable) else functions
        given = [(_name(own), own) for own in _own_parts(listed)]
    data = Path(path).read_bytes()
    try:
        document = json.loads(data)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise Refusal("this is not a run or program saved by cgplib")
        if document["version"] != VERSION:
            raise Refusal(f"it is in format version {document['version']!r}, not {VERSION}")
        if document["checksum"] != _checksum(document):
            raise ValueError("its checksum does not match")
        thing = _checked(_Reader(given, document["interface"]).decode(document["content"]))
        if "offspring" in document and document["offspring"] != _offspring(thing.genotype):
            names = " or ".join(repr(_name(own)) for own in _own_parts(thing.representation))
            raise Refusal(f"your operator {names} no longer makes the offspring it made when saved")
        return thing
    except Refusal as error:
        raise ValueError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise ValueError(f"{path}: the file is damaged, or is not a saved run: {error}") from None


class _Reader:
    def __init__(self, given: list[tuple[str, Any]], interface: dict) -> None:
        self.given, self.kinds = given, _kinds()
        self.primitives: list[Any] = []
        self.interface = _made(Interface, {key: self.decode(v) for key, v in interface.items()})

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
                return (self._primitive if "kind" in fields else self._own)(**fields)
            case "Genotype":
                genes = np.array(fields["genes"].split(), np.int64)
                return fields["representation"].genotype(self.interface, genes)
        if kind not in self.kinds:
            raise Refusal(f"it holds a {kind!r}, which this version of cgplib does not know")
        if "interface" in self.kinds[kind].__dataclass_fields__:  # type: ignore[attr-defined]
            fields["interface"] = self.interface
        return _made(self.kinds[kind], fields)

    def _named(self, name: str) -> list[Any]:
        found = [own for given_name, own in self.given if given_name == name]
        if not found:
            raise Refusal(f"it needs your own {name!r}; give that in load(path, functions=[...])")
        return found

    def _primitive(self, name: str, kind: str, sample: tuple) -> Function:
        for own in self._named(name):
            with suppress(Exception):  # something else of the same name
                function = own if isinstance(own, Function) else primitive(own, kind, name)
                now = _sample(function)
                if len(now) == len(sample) and np.allclose(now, sample, rtol=1e-12, atol=0):
                    self.primitives.append(own)
                    return function
        raise Refusal(f"your function {name!r} no longer gives the values it gave when saved")

    def _own(self, name: str, arguments: int | None = None) -> Any:
        found = list({id(own): own for own in self._named(name)}.values())
        if len(found) > 1:
            found = [own for own in found if not any(own is each for each in self.primitives)]
            found = [own for own in found if arguments in (None, _arguments(own))]
        if len(found) != 1:
            raise Refusal(f"several of your functions are named {name!r}; give only the run's own")
        return found[0]


def _array(dtype: str, shape: tuple[int, ...], data: str) -> np.ndarray:
    if np.dtype(dtype).kind not in "biuf":
        raise ValueError(f"an array must hold numbers, not {dtype!r}")
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = zlib.decompressobj().decompress(base64.b64decode(data), size + 1)
    return np.frombuffer(raw, dtype).reshape(shape).copy()


def _made(kind: type, fields: dict[str, Any]) -> Any:
    """A class checks the ranges of its fields, but takes their types on trust."""
    hints = get_type_hints(kind, localns={"Genotype": Genotype, "Mutation": Mutation})
    for name, value in fields.items():
        if not _is_a(value, hints.get(name, Any)):
            raise ValueError(f"{kind.__name__}.{name} cannot be {reprlib.repr(value)}")
    return kind(**fields)


def _is_a(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(_is_a(value, each) for each in arguments)
    if origin is tuple and arguments[1:] == (...,):
        return isinstance(value, tuple) and all(_is_a(item, arguments[0]) for item in value)
    if origin is bool:
        return isinstance(value, int) and value in (0, 1)
    return origin is Any or isinstance(value, Real if origin is float else origin)


def _checked(thing: Any) -> Any:
    """What holds between the parts. The kernels trust all that they are given."""
    if isinstance(thing, Program):
        if thing.instructions.dtype.kind not in "iu" or thing.outputs.dtype.kind not in "iu":
            raise ValueError("a program's instructions and outputs must be whole numbers")
        if (thing.instructions.ndim, thing.outputs.ndim) != (2, 1):
            raise ValueError("a program's instructions must be a table, and its outputs a list")
        most = 1 + MAX_STEPS // (1 + len(thing.instructions))
        checks.whole_number("passes", thing.passes, 1, most)
        thing.code()
        return thing
    if not isinstance(thing, Run):
        raise ValueError("its content is neither a Run nor a Program")
    _check_run(thing)
    if isinstance(thing.problem, Fitness | Simulation):  # the user's function may have been edited
        error, solved = thing.problem.verify(thing.program)
        return dataclasses.replace(thing, error=error, solved=solved)
    return thing


def _check_run(run: Run) -> None:
    run.problem.check_fits(run.genotype.interface)
    checks.whole_number("seed", run.seed, 0)
    checks.whole_number("evaluations", run.evaluations, 0, 2**62)
    checks.whole_number("generations", run.generations, 0, 2**62)
    checks.whole_number("random_state", run.random_state, 0, 2**64 - 1)
    if not 0 <= run.seconds < math.inf:
        raise ValueError(f"seconds cannot be {run.seconds}")
    if math.isnan(run.error):
        raise ValueError("the error cannot be NaN")
    history = run.history
    if history.dtype != float or history.shape[1:] != (2,) or np.isnan(history).any():
        raise ValueError("the history must be rows of (evaluations, error)")
    if not len(history) or not ((history[:, 0] >= 0) & (history[:, 0] <= run.evaluations)).all():
        raise ValueError(f"the history must lie within the {run.evaluations:,} evaluations")
    if any(each.representation != run.representation for each in run.population):
        raise ValueError("the population and the best genotype differ in representation")
