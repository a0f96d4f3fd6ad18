"""Name the mistake in a derivative that is known to be wrong."""

import numpy as np

from .answers import Answer
from .comparison import Comparison
from .mistakes import Mistakes
from .verdict import Kind


def diagnose(comparison: Comparison, answer: Answer, mistakes: Mistakes) -> tuple[str, str]:
    if np.allclose(comparison.claim, -comparison.value, atol=0):
        return Kind.SIGN, "Every entry has the right size and the wrong sign."
    return Kind.MISMATCH, "Your result differs from the numerical one."
