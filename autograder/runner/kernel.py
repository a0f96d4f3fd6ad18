"""Run cells in the worker, and keep what they show."""

import io
import marshal
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from types import ModuleType
from typing import Any

import numpy as np

from .messages import Ran, Run
from .result import picture_kind
from .surroundings import Printout, Unavailable, fresh_namespace
from .values import failure_of, printable

MAX_FIGURES = 12  # for each cell


class Kernel:
    def __init__(self, room: int) -> None:
        self.room = room
        sys.modules["__main__"] = main = ModuleType("__main__")
        self.namespace = vars(main)
        self.namespace.update(fresh_namespace(), display=self.display)
        self.pyplot = sys.modules["matplotlib.pyplot"]
        vars(self.pyplot)["show"] = lambda *_, **__: self.keep_figures()
        self.figures: list[bytes] = []
        self.chance = Chance(self.namespace)

    def run(self, cell: Run) -> Ran:
        """An error ends the cell, unless the statement only lacked a package, a file or input."""
        sys.stdout = sys.stderr = printout = Printout(self.room)
        self.figures, skipped, failure = [], [], None
        try:
            with self.chance.resumed() if cell.is_setup else nullcontext():
                for statement in cell.statements:
                    try:
                        with self.blaming_imports():
                            self.display(eval(marshal.loads(statement.code), self.namespace))
                    except (ImportError, OSError, EOFError) as error:
                        skipped.append(failure_of(error))
                        for name in statement.binds:
                            self.namespace.setdefault(name, Unavailable(error))
        except BaseException as error:
            failure = failure_of(error)
        self.keep_figures()
        output = printable("".join(printout.parts))
        return Ran(output, tuple(self.figures[:MAX_FIGURES]), failure, tuple(skipped[:20]))

    @contextmanager
    def blaming_imports(self) -> Iterator[None]:
        """After `from package import *` has failed, any unknown name may have been its."""
        try:
            yield
        except NameError:
            if "*" in self.namespace:
                self.namespace["*"].fail()
            raise

    def display(self, *values: Any) -> None:
        for value in values:
            if type(value).__module__.startswith("IPython."):  # Image, Latex, Markdown and so on
                value = value.data
            if isinstance(value, bytes) and picture_kind(value):
                self.figures.append(value)
            elif value is not None:
                print(value if isinstance(value, str) else repr(value))

    def keep_figures(self) -> None:
        if numbers := self.pyplot.get_fignums():
            for number in numbers[: max(MAX_FIGURES - len(self.figures), 0)]:
                with suppress(Exception):  # a figure that cannot be drawn is not a wrong answer
                    self.pyplot.figure(number).savefig(png := io.BytesIO(), format="png", dpi=80)
                    self.figures.append(png.getvalue())
            self.pyplot.close("all")


class Chance:
    """Lets each set-up cell draw on from where the last one stopped, as it does in the judge."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.save()

    @contextmanager
    def resumed(self) -> Iterator[None]:
        random.setstate(self.python)
        np.random.set_state(self.legacy)
        for generator, state in self.generators:
            generator.state = state
        try:
            yield
        finally:
            self.save()

    def save(self) -> None:
        named = (x for x in self.namespace.values() if type(x) is np.random.Generator)
        self.python, self.legacy = random.getstate(), np.random.get_state()
        self.generators = [(x.bit_generator, x.bit_generator.state) for x in named]
