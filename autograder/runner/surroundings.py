"""What a cell finds around it in place of Jupyter, Colab and the student's own machine."""

import io
import random
from typing import Any, NoReturn

import numpy as np

USES = """call getattr getitem setitem array len iter contains float int index neg abs enter exit
    lt le gt ge add sub mul matmul truediv pow radd rsub rmul rmatmul rtruediv rpow"""


class Unavailable:
    """Takes the place of a name whose package or file is not here. Any use fails as that did."""

    def __init__(self, error: Exception) -> None:
        self.__error = error

    def fail(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self.__error.with_traceback(None)


for use in USES.split():
    setattr(Unavailable, f"__{use}__", Unavailable.fail)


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
