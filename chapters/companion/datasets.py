"""The book's real data. `data/README.md` gives the credit and licence of each file."""

from importlib.resources import files
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Dataset(NamedTuple):
    """A data matrix with one example a row, its labels, and the name of each column."""

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    names: tuple[str, ...]


def _open(name: str) -> BytesIO:
    # The package may be inside a zip, where its files have no path.
    return BytesIO((files(__package__) / "data" / name).read_bytes())


def load_spambase() -> Dataset:
    """Return 4,601 e-mails by 57 raw features, with y = +1 for spam. The spam comes first."""
    with np.load(_open("spambase.npz")) as arrays:
        return Dataset(
            np.ascontiguousarray(arrays["X"]),
            arrays["y"].astype(np.float64),
            tuple(arrays["names"].tolist()),
        )


def split_spambase() -> tuple[Dataset, Dataset, Dataset]:
    """Return the book's training, validation and test e-mails, shuffled and ready to fit.

    Of e-mails with identical features only the first is kept, so that no test e-mail has been seen
    in training. The rest are split 60:20:20. Each feature becomes log(1 + x), standardised by the
    training set's mean and deviation, and column 0 is a new column of ones.
    """
    X, y, names = load_spambase()
    _, distinct = np.unique(X, axis=0, return_index=True)
    # RandomState's stream is frozen, so every version of NumPy gives this same split.
    order = np.random.RandomState(0).permutation(np.sort(distinct))
    parts = np.split(order, [len(order) * 3 // 5, len(order) * 4 // 5])
    logs = np.log1p(X)
    scaled = (logs - logs[parts[0]].mean(axis=0)) / logs[parts[0]].std(axis=0)
    design = np.column_stack([np.ones(len(X)), scaled])
    training, validation, test = (
        Dataset(design[rows], y[rows], ("intercept", *names)) for rows in parts
    )
    return training, validation, test


def load_longley() -> Dataset:
    """Return 16 years by 7 columns (ones, then six predictors), with y the number employed."""
    header, *rows = _open("longley.csv").read().decode().splitlines()
    table = np.loadtxt(rows, delimiter=",")
    X = np.column_stack([np.ones(len(table)), table[:, 1:]])
    return Dataset(X, table[:, 0], ("intercept", *header.split(",")[1:]))


def longley_certified() -> NDArray[np.float64]:
    """Return NIST's certified least-squares weights, one for each column of `load_longley().X`."""
    return np.loadtxt(_open("longley-certified.csv"), delimiter=",", skiprows=1, usecols=1)
