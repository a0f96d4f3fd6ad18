"""Is this answer right, and if not, why? NumPy only, with no I/O, so it also runs in a browser.

`compare_*` returns a `Verdict`. `check_*` is for test cells: it tries several problems, and returns
None or raises `CheckFailed` or `Inconclusive`. The answer is always the second argument.
"""

from .derivatives import (
    check_gradient,
    check_hessian,
    check_jacobian,
    compare_gradient,
    compare_hessian,
    compare_jacobian,
)
from .minimisers import check_minimiser
from .mistakes import Mistake
from .properties import check_eigenvector, check_property, check_witness, compare_property
from .values import check_value, compare_value
from .verdict import CheckFailed, Inconclusive, Kind, Status, Verdict

__all__ = [
    "CheckFailed",
    "Inconclusive",
    "Kind",
    "Mistake",
    "Status",
    "Verdict",
    "check_eigenvector",
    "check_gradient",
    "check_hessian",
    "check_jacobian",
    "check_minimiser",
    "check_property",
    "check_value",
    "check_witness",
    "compare_gradient",
    "compare_hessian",
    "compare_jacobian",
    "compare_property",
    "compare_value",
]
