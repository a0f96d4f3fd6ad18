"""What the notebook's names stand for while an answer is tested. Later cells may rebind them."""

import builtins
import copy
from contextlib import suppress
from typing import Any

import numpy as np

from .messages import Keep


class Scopes:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.answers: dict[str, Any] = {}  # as their own cells left them
        self.kept: dict[str, dict[str, Any]] = {}
        self.final: dict[str, Any] = {}
        self.entered = ""

    def keep(self, order: Keep) -> None:
        defined = {name: _copied(value) for name, value in self._values(order.defines).items()}
        if order.sees is None:  # everything as it stands, with no built-in shadowed by a later cell
            self.kept[order.scope] = vars(builtins) | self.namespace | defined
        else:
            self.answers |= defined
            self.kept[order.scope] = self._values(order.sees) | self.answers

    def enter(self, scope: str) -> None:
        if scope != self.entered:
            self.final = self.final or self.namespace | self.answers
            self.namespace.update(self.final | self.kept.get(scope, {}))
            self.entered = scope

    def _values(self, names: frozenset[str]) -> dict[str, Any]:
        return {name: self.namespace[name] for name in names if name in self.namespace}


def _copied(value: Any) -> Any:
    with suppress(Exception):  # it may hold anything
        if type(value) in (np.ndarray, list, tuple, dict, set):
            return copy.deepcopy(value)
    return value
