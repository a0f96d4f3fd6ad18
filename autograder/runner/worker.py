"""The process that runs a student's cells and answers the judge. Nothing here is trusted."""

import copy
import importlib
import io
import marshal
import os
import random
import socket
import sys
import tempfile
import warnings
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from .channel import Channel
from .limits import Limits
from .messages import Call, Fetch, Ran, Returned, Run, ToWorker
from .tracing import Tracer
from .values import exception_of, failure_of, pack, printable, unpack

ENVIRONMENT = {
    "PATH": os.defpath,
    "LC_ALL": "C.UTF-8",
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "MALLOC_ARENA_MAX": "1",  # or each thread would take 64 MB of the memory limit
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
MAX_FIGURES = 12  # for each cell


class Unavailable:
    """Takes the place of a name whose package or file is not here, and fails only if it is used."""

    def __init__(self, error: Exception) -> None:
        self.__error = error

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self.__error.with_traceback(None)

    __getattr__ = __getitem__ = __array__ = __call__


class Shell:
    """What magics and `!commands` are sent to. It does nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None


class Printout(io.TextIOBase):
    """Keeps the start of what is printed."""

    def __init__(self, room: int) -> None:
        self.room, self.parts = room, list[str]()

    def write(self, text: str) -> int:
        if self.room > 0:
            self.parts.append(text[: self.room])
            self.room -= len(text)
            if self.room <= 0:
                self.parts.append("\n[The rest of the output was cut.]\n")
        return len(text)


def fresh_namespace() -> dict[str, Any]:
    """Seeded, so that a set-up cell draws the same numbers in the judge and in every worker."""
    random.seed(0)
    np.random.seed(0)
    return {"__name__": "__main__", "get_ipython": Shell, "display": print}


class Worker:
    def __init__(self, connection: socket.socket, limits: Limits) -> None:
        self.channel = Channel(connection, ToWorker)
        self.limits = limits
        sys.modules["__main__"] = main = ModuleType("__main__")
        self.namespace = vars(main)
        self.namespace.update(fresh_namespace())
        self.answers: dict[str, Any] = {}
        self.seen_by: dict[str, dict[str, Any]] = {}
        self.final: dict[str, Any] | None = None
        self.entered = ""
        self.figures: list[bytes] = []

    def serve(self) -> Returned:
        """Answer the judge until it returns from a call of ours."""
        while True:
            match self.channel.receive():
                case Run() as request:
                    self.channel.send(self.run(request))
                case Returned() as reply:
                    return reply
                case request:
                    sys.stdout = sys.stderr = Printout(0)  # tests' inputs are not to be shown
                    try:
                        self.enter(request.answer)
                        handler: Any = self.call if isinstance(request, Call) else self.fetch
                        self.channel.send(handler(request))
                    except BaseException as error:
                        self.channel.send(Returned(error=failure_of(error)))

    def run(self, cell: Run) -> Ran:
        sys.stdout = sys.stderr = printout = Printout(self.limits.output_characters)
        self.figures, skipped, failure = [], [], None
        try:
            for statement in cell.statements:
                try:
                    if (value := eval(marshal.loads(statement.code), self.namespace)) is not None:
                        printout.write(f"{value!r}\n")
                except (ImportError, OSError) as error:
                    skipped.append(failure_of(error))
                    for name in statement.binds:
                        self.namespace.setdefault(name, Unavailable(error))
        except BaseException as error:
            failure = failure_of(error)
        self.keep_figures()
        if cell.answer:
            self.answers |= {name: _snapshot(v) for name, v in self.values(cell.defines).items()}
            self.seen_by[cell.answer] = self.values(cell.sees) | self.answers
        output = printable("".join(printout.parts))
        return Ran(output, tuple(self.figures), failure, tuple(skipped[:20]))

    def values(self, names: frozenset[str]) -> dict[str, Any]:
        return {name: self.namespace[name] for name in names if name in self.namespace}

    def keep_figures(self) -> None:
        pyplot = sys.modules["matplotlib.pyplot"]
        if numbers := pyplot.get_fignums():
            for number in numbers[: MAX_FIGURES - len(self.figures)]:
                with suppress(Exception):  # a figure that cannot be drawn is not a wrong answer
                    pyplot.figure(number).savefig(png := io.BytesIO(), format="png", dpi=80)
                    self.figures.append(png.getvalue())
            pyplot.close("all")

    def enter(self, answer: str) -> None:
        """Undo whatever later cells did to the names that this answer cell defined or was given."""
        if answer != self.entered:
            self.final = self.final or self.namespace | self.answers
            self.namespace.update(self.final | self.seen_by.get(answer, {}))
            self.entered = answer

    def lookup(self, name: str) -> Any:
        if name not in self.namespace:
            raise NameError(f"name {name!r} is not defined")
        value = self.namespace[name]
        return value() if isinstance(value, Unavailable) else value

    def fetch(self, request: Fetch) -> Returned:
        value = self.lookup(request.name)
        return Returned(["function", request.name] if callable(value) else pack(value))

    def call(self, request: Call) -> Returned:
        function = self.lookup(request.name)
        args, kwargs = unpack(request.arguments, lambda name: partial(self.call_judge, name))
        arrays = [arg for arg in args if type(arg) is np.ndarray]
        before = [array.tobytes() for array in arrays]
        tracer = Tracer(args[0]) if request.traced and args else None
        value = failure = None
        try:
            with tracer or nullcontext():
                result = function(*args, **kwargs)
            value = pack(result)
        except BaseException as error:
            failure = failure_of(error)
        changed = before != [array.tobytes() for array in arrays]
        return Returned(value, failure, changed, tracer.trace() if tracer else None)

    def call_judge(self, handle: str, /, *args: Any, **kwargs: Any) -> Any:
        self.channel.send(Call("", handle, pack((args, kwargs))))
        reply = self.serve()
        if reply.error:
            raise exception_of(reply.error)
        return unpack(reply.value)


def _snapshot(value: Any) -> Any:
    return copy.copy(value) if type(value) in (np.ndarray, list) else value


def warm_up() -> None:
    for module in ("matplotlib.pyplot", "matplotlib.backends.backend_agg", "numpy.testing"):
        importlib.import_module(module)
    warnings.simplefilter("ignore")
    np.random.default_rng(0)


def serve(connection: socket.socket, scratch: Path, limits: Limits) -> None:
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    sys.path.append(str(scratch))  # for a module that was handed in beside the notebook
    sys.argv = [""]
    worker = Worker(connection, limits)
    vars(sys.modules["matplotlib.pyplot"])["show"] = lambda *_, **__: worker.keep_figures()
    with suppress(ConnectionError):
        worker.serve()


def serve_unconfined(connection: socket.socket, scratch: Path, limits: Limits) -> None:
    os.environ.update(ENVIRONMENT)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    warm_up()
    serve(connection, scratch, limits)
