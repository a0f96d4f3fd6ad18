"""Plain data and exceptions, packed for the wire. Unpacking builds values and runs nothing."""

import builtins
import math
import numbers
import re
import traceback
from collections.abc import Callable, ItemsView, Iterator, KeysView, Sequence, ValuesView
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter
from types import MappingProxyType
from typing import Any

import numpy as np
from msgspec import Struct

MAX_DEPTH = 32
MAX_ENTRIES = 10**8
MAX_ERROR_TEXT = 300
DTYPE = re.compile(r"[<>|][biufcU][1-9]\d{0,5}")
ATOMS = frozenset({type(None), bool, float, str, bytes})
COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
COMMON = frozenset({np.ndarray, np.float64, tuple, list, dict})  # most of what is sent
CONSTANTS = {"Ellipsis": ..., "NotImplemented": NotImplemented}

# StopIteration is left out because it would silently end a loop in a test.
EXCEPTIONS: dict[str, type[Exception]] = {"LinAlgError": np.linalg.LinAlgError} | {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception)
    if not issubclass(kind, StopIteration | ExceptionGroup | UnicodeError)
}

Function = Callable[..., Any]
SourceLine = tuple[str, int]  # a cell's file name and a line in it


class Failure(Struct, frozen=True, array_like=True):
    """An exception, as text."""

    name: str
    base: str  # its nearest standard class
    text: str
    places: tuple[SourceLine, ...] = ()  # innermost last
    ancestry: tuple[str, ...] = ()  # the qualified names of its class and of that one's bases


class Malformed(Exception):
    """Not something that `pack` could have produced."""


class Opaque:
    """Stands for an object that cannot be sent. It equals nothing, and has its class's name."""

    def __repr__(self) -> str:
        return f"<a {type(self).__name__} object, which is not a number or an array>"

    def __bool__(self) -> bool:
        raise TypeError(f"Expected True or False, but got {self!r}.")


def opaque(value: Any) -> list[str]:
    return ["opaque", type(value).__name__]


def pack(
    value: Any, other: Function = opaque, special: Function | None = None, depth: int = 0
) -> Any:
    """Atoms stand for themselves, and any other plain data becomes a list that starts with a tag.

    `special` is asked first, and may give None. `other` packs, or refuses, what is not plain data.
    """
    kind = type(value)
    if kind in ATOMS or (kind is int and abs(value) < 2**63):
        return value
    if depth > MAX_DEPTH:
        raise ValueError(f"The value is nested more than {MAX_DEPTH} deep.")
    if special and (packed := special(value)):
        return packed
    inner = other, special, depth + 1
    if kind is tuple:
        return ["tuple", [pack(item, *inner) for item in value]]
    if isinstance(value, (np.ndarray, np.generic)):
        array = np.asarray(value)
        if array.dtype.kind in "biufcU" and array.itemsize:
            tag = "array" if isinstance(value, np.ndarray) else "scalar"
            return [tag, array.dtype.str, array.shape, array.tobytes()]
        return pack(array.tolist(), *inner)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return ["record", kind.__name__, [*kind._fields], [pack(x, *inner) for x in value]]
    for tag, collection in COLLECTIONS.items():
        if isinstance(value, collection):
            return [tag, [pack(item, *inner) for item in value]]
    if isinstance(value, dict | MappingProxyType):
        return ["dict", [[pack(x, *inner) for x in item] for item in value.items()]]
    if isinstance(value, range | KeysView | ValuesView | ItemsView):
        return ["list", [pack(item, *inner) for item in value]]
    if isinstance(value, numbers.Integral):
        whole = int(value)
        return whole if abs(whole) < 2**63 else ["int", hex(whole)]
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, slice):
        return ["slice", [pack(x, *inner) for x in (value.start, value.stop, value.step)]]
    if value is ... or value is NotImplemented:
        return ["constant", repr(value)]
    if hasattr(kind, "__array__"):
        return pack(np.asarray(value), *inner)
    return other(value)


def unpack(packed: Any, other: Function | None = None) -> Any:
    """`other` unpacks what has a tag of the caller's own."""
    try:
        return _unpack(packed, other, 0)
    except (TypeError, ValueError, OverflowError) as error:
        raise Malformed(str(error)) from error


def _unpack(packed: Any, other: Function | None, depth: int) -> Any:
    if type(packed) in ATOMS or type(packed) is int:
        return packed
    if depth > MAX_DEPTH:
        raise Malformed("nested too deep")
    match packed:
        case ["array" | "scalar" as tag, str(dtype), [*shape], bytes(data)]:
            array = _array(dtype, shape, data)
            return array if tag == "array" else array[()]
        case [str(tag), [*items]] if tag in COLLECTIONS:
            return COLLECTIONS[tag]([_unpack(item, other, depth + 1) for item in items])
        case ["dict", [*items]]:
            return dict([_unpack(x, other, depth + 1) for x in item] for item in items)
        case ["record", str(name), [*fields], [*items]]:
            return _record(name[:80], *fields)(_unpack(item, other, depth + 1) for item in items)
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["slice", [*items]]:
            return slice(*(_unpack(item, other, depth + 1) for item in items))
        case ["constant", str(name)] if name in CONSTANTS:
            return CONSTANTS[name]
        case ["opaque", str(kind)]:
            return type(kind[:80], (Opaque,), {})()
    if other:
        return other(packed)
    raise Malformed("not plain data")


@lru_cache(maxsize=64)
def _record(name: str, *fields: str) -> Any:
    """A class like a named tuple's. `collections.namedtuple` would evaluate the fields' names."""
    public = {field: k for k, field in enumerate(fields) if str(field)[:1] != "_"}
    getters = {field: property(itemgetter(k)) for field, k in public.items()}
    return type(name, (tuple,), getters | {"_fields": fields})


def _array(dtype: str, shape: list[Any], data: bytes) -> np.ndarray:
    return np.frombuffer(data, _checked(dtype, *shape)).reshape(shape).copy()


@lru_cache(maxsize=256, typed=True)
def _checked(dtype: str, *shape: Any) -> np.dtype:
    # An empty array can claim any size along its other axes, so those are bounded too.
    if not DTYPE.fullmatch(dtype) or len(shape) > MAX_DEPTH:
        raise Malformed("not an array of numbers or text")
    if not all(type(n) is int and n >= 0 for n in shape):
        raise Malformed("not a shape")
    if math.prod(n or 1 for n in shape) > MAX_ENTRIES:
        raise Malformed("too large an array")
    return np.dtype(dtype)


def flattened(tree: Any) -> np.ndarray:
    """Every number in some nested dicts, lists and tuples, as one vector."""
    if type(tree) is np.ndarray and tree.dtype == float:
        return tree.flatten()
    return np.concatenate([np.empty(0), *map(np.ravel, leaves(tree))])


def unflattened(vector: np.ndarray, tree: Any) -> Any:
    """A tree of the same form, with the vector's numbers."""
    if type(tree) is np.ndarray:
        return vector.reshape(tree.shape)
    pieces = iter(np.split(vector, np.cumsum([np.size(leaf) for leaf in leaves(tree)])))

    def rebuilt(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: rebuilt(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return type(part)(map(rebuilt, part))
        return next(pieces).reshape(np.shape(part))[()] if _is_numeric(part) else part

    return rebuilt(tree)


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list | tuple):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    elif _is_numeric(tree):
        yield np.asarray(tree)


def _is_numeric(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufc"
    return isinstance(value, float | complex) or (type(value) is int and abs(value) < 2**63)


def qualified_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__name__}"


def ancestry(kind: type) -> tuple[str, ...]:
    return tuple(map(qualified_name, kind.__mro__[:MAX_DEPTH]))


def failure_of(error: BaseException) -> Failure:
    bases = (kind.__name__ for kind in type(error).__mro__ if kind in EXCEPTIONS.values())
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line or 0) for frame, line in frames]
    in_cells = [place for place in places if place[0].startswith("<cell")]
    text = printable(str(error)[:MAX_ERROR_TEXT])
    name, base = type(error).__name__, next(bases, "Exception")
    return Failure(name, base, text, tuple(in_cells[-8:]), ancestry(type(error)))


def shortened(failure: Failure) -> Failure:
    """No longer than `failure_of` would have made it."""
    places = tuple((name[:40], line) for name, line in failure.places[-8:])
    return Failure(failure.name[:80], failure.base[:80], failure.text[:MAX_ERROR_TEXT], places)


def exception_of(failure: Failure, own: Sequence[type] = ()) -> Exception:
    """An exception that reads like the original and is caught by the same standard classes.

    It is also caught by the classes in `own`.
    """
    return exception_class(failure.name, failure.base, own)(failure.text[:MAX_ERROR_TEXT])


def exception_class(name: str, base: str, own: Sequence[type]) -> type[Exception]:
    name = name[:80] if name.isidentifier() else "Exception"
    standard = EXCEPTIONS.get(base, Exception)
    fields = {"__module__": "__main__", "__init__": standard.__init__, "__str__": Exception.__str__}
    with suppress(TypeError):  # a worker may name bases that do not go together
        return type(name, (*own, standard), fields)
    return type(name, (standard,), fields)


def printable(text: str) -> str:
    """Text that can be written as UTF-8, which a lone surrogate cannot."""
    return text.encode(errors="replace").decode()


def picture_kind(content: bytes) -> str:
    """Its media type, if it is one of the two that are kept."""
    return {b"\x89P": "image/png", b"\xff\xd8": "image/jpeg"}.get(content[:2], "")
