"""Call a student's function, and read what it returns as numbers or say plainly why not."""

import math
import numbers
import traceback
from copy import copy
from typing import Any

import numpy as np

from .context import Role, call_as
from .hints.errors import advice
from .numerical.arrays import EPS, EPS32, Args, Array, Function, Shape, copies, largest
from .numerical.nested import parts
from .verdict import CheckFailed, Kind, failed

# The defaults for a value or a minimiser, in double and in single precision.
RTOL, RTOL32 = 1e-6, 5e-5

NOT_ANSWERED = (
    "This is not answered yet. If you have written an answer, `return` it in place of "
    "`raise NotImplementedError()`, and run its cell again."
)


class Answer:
    """A student's function, and the remarks on its calls so far."""

    def __init__(self, function: Function, role: Role | None = None) -> None:
        self.function = function
        self.role = role
        self.remarks: list[str] = []
        self.truth: Function | None = None  # the right result, for hints, if there is just one
        self.eps = EPS  # the rounding unit of the result last read
        self.negligible = 0.0  # the rounding of a larger result, of which this is a part
        self.arguments: Function = lambda args: args
        self._take: Function = lambda result: result

    def through(self, put: Function, take: Function) -> "Answer":
        """This answer, given `put(x)` in place of x, and with `take(result)` as its result.

        Wrapping the function instead would blame the student for errors of ours.
        """
        view = copy(self)
        view.arguments = lambda args: self.arguments((put(args[0]), *args[1:]))
        view._take = lambda result: take(self._take(result))
        return view

    def __call__(self, args: Args) -> Any:
        """The result on copies of `args`. An exception becomes a failure."""
        if not callable(self.function):
            raise failed(Kind.NOT_NUMERIC, "The answer should be a function, and it is not one.")
        args = self.arguments(args)
        given = copies(args)
        try:
            result = call_as(self.role, self.function, *given)
        except NotImplementedError as error:
            raise failed(Kind.NOT_ANSWERED, NOT_ANSWERED) from error
        except (Exception, SystemExit) as error:
            raise failed(Kind.EXCEPTION, _describe(error)) from error
        if any(map(_changed, args, given)):
            self.remark("Your function changes its arguments, which will surprise its caller.")
        return self._take(result)

    def on(self, *args: Any) -> Any:
        return self(args)

    def read(self, result: Any, shape: Shape) -> Array:
        """`result` as finite float64 numbers of the given shape."""
        array = as_numbers(result)
        if array.shape != shape:
            array = self._reshaped(array, shape)
        if not np.isfinite(array).all():
            raise failed(
                Kind.NOT_FINITE,
                "Your result holds NaN or infinity. Look for an overflow, a division by zero, "
                "or a logarithm or root outside its domain.",
            )
        self.eps = EPS32 if _single_precision(result, array) else EPS
        return array

    def attempt(self, args: Args, shape: Shape) -> Array | None:
        """The result on inputs that only serve a diagnosis, or None if there is none."""
        scratch = copy(self)
        scratch.remarks = []
        try:
            return scratch.read(scratch(args), shape)
        except CheckFailed:
            return None

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)

    def _reshaped(self, array: Array, shape: Shape) -> Array:
        if array.size == 1 and set(shape) <= {1}:
            return array.reshape(shape)  # one number is one number, however it is wrapped
        if self.role and array.shape == tuple(n for n in shape if n != 1):
            return array.reshape(shape)  # a derivative without its axes of length 1 is unambiguous
        if len(shape) == 1 and array.shape == (*shape, 1):
            self.remark(
                "Your result is a column of shape (d, 1). That is accepted, but a vector of "
                "shape (d,) is safer: coupling the two broadcasts to a matrix."
            )
            return array.reshape(shape)
        raise _wrong_shape(array.shape, shape)


def no_result() -> CheckFailed:
    return failed(Kind.NO_RESULT, "Your function returned None. Is a `return` missing?")


def as_numbers(result: Any) -> Array:
    if result is None:
        raise no_result()
    try:
        array = np.asarray(result)
        if array.dtype == object and all(isinstance(a, numbers.Real) for a in array.flat):
            array = array.astype(np.float64)
    except Exception:  # ragged lists, or an object whose conversion raises
        array = np.asarray(None)
    if array.dtype.kind == "c":
        if largest(array.imag) > 1e-12 * largest(array.real):
            raise failed(Kind.NOT_NUMERIC, "Your result is complex, and it should be real.")
        array = array.real
    if array.dtype.kind not in "biuf":
        raise _not_numeric(result)
    return array.astype(np.float64)


def item_sizes(items: Any) -> list[int]:
    """How many entries each item has, or nothing if that cannot be told."""
    try:
        return [np.size(item) for item in items]
    except Exception:
        return []


def _not_numeric(result: Any) -> CheckFailed:
    name = type(result).__name__
    hint = f"Your result (of type {name}) is not a number or an array of them."
    if name in ("generator", "map"):
        hint += " Collect its values with `list(...)`."
    elif isinstance(result, list | tuple) and len(set(item_sizes(result))) > 1:
        hint += (
            " Its pieces have different shapes. Join them, with `np.append` or `np.block`, "
            "or pick the one that is asked for, with an index such as `[0]`."
        )
    return failed(Kind.NOT_NUMERIC, hint)


def _single_precision(result: Any, array: Array) -> bool:
    """Whether the result was rounded to float32. If a list has lost the type, the digits tell."""
    if np.asarray(result).dtype == np.float32:
        return True
    single = array.astype(np.float32)
    return bool((single == array).all()) and not all(map(_is_round, np.unique(single)))


def _is_round(number: np.float32) -> bool:
    """Short in binary, like 2⁻²⁰, or in decimal, like 10001.25. float32(0.1) is 0.100000001…"""
    short_in_binary = math.frexp(number)[0] * 2**12 % 1 == 0
    return short_in_binary or float(np.format_float_scientific(number)) == float(number)


def _changed(before: Any, after: Any) -> bool:
    if isinstance(before, dict | list | tuple):
        now = parts(after)
        return any(_changed(part, now.get(path)) for path, part in parts(before).items() if path)
    if not isinstance(before, np.ndarray):
        return False
    return not isinstance(after, np.ndarray) or before.tobytes() != after.tobytes()


def _describe(error: BaseException) -> str:
    name = type(error).__name__
    lines = traceback.format_exception_only(error)  # which survives a broken __str__
    headline = next(line for line in lines if not line.startswith(" "))
    message = headline.partition(": ")[2].strip()[:300]
    sentence = f"Your function raised {name}" + (f": {message}" if message else "")
    return f"{sentence.rstrip('.')}.{advice(message)}{_line(error)}"


def _line(error: BaseException) -> str:
    """The last line run in the student's own namespace, which leaves out NumPy's and ours."""
    frames = list(traceback.walk_tb(error.__traceback__))[2:]  # after Answer and call_as
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in frames]
    if not frames or any(module.startswith("autograder.") for module in modules):
        return ""  # a stand-in: the student's code ran in another process
    own = [pair for pair in frames if pair[0].f_globals is frames[0][0].f_globals]
    last = traceback.StackSummary.extract(iter(own[-1:]))[0]
    return f" It happened on line {last.lineno}" + (f": {last.line}" if last.line else ".")


def _wrong_shape(got: Shape, shape: Shape) -> CheckFailed:
    hint = f"Your result has shape {got}, and it should have shape {shape}."
    if len(shape) > 1 and got == shape[::-1]:
        return failed(Kind.TRANSPOSE, f"{hint} Is it transposed?")
    if got == (1, *shape):
        hint += " It has an extra leading axis, as a row does."
        if len(shape) == 1:  # the function, since the method leaves an np.matrix a row
            hint += " Flatten it with `np.ravel(...)`."
    elif len(got) > len(shape) > 0:
        hint += " Did an elementwise `*` take the place of a matrix product `@`?"
        hint += " Or did a column and a vector broadcast to a matrix, or is a sum missing?"
    elif not shape:
        hint += " A single number is expected."
    elif not got:
        hint += " It is a single number: did a product or a sum collapse it?"
    return failed(Kind.SHAPE, hint)
