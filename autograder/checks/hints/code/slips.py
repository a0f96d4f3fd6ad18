"""Slips that students make in a formula, each with the edits that would undo it.

A rule is `pattern -> replacement | replacement`. In a pattern, a capital matches an operand:

    A, B  anything        K  a number as typed    I     an index, or the size of a new array
    Q     a name          J  a count              R     anything but K, I or J
    S     one number      M, P  a matrix          E     a term, rather than one of its factors
    V, W  a vector        Y, Z  any array         F     a name beside an operator

In a replacement, N is each of the function's names in turn, O each of those with as many axes as
the operand, and L each size of its arguments.
`sum(A)` matches `np.sum(A)` and `A.sum()` too. A rule with no arrow is a method of `edits.Editor`.

A sentence says what is wrong with the student's own text, and not what to write. The first slip
that explains an answer is told, so narrow rules come first: an argmax for an argmin is also undone
by a change of sign.
"""


def _confused(*groups: str) -> str:
    """Rules that put each function of a group in place of each other."""
    pairs = ((a, b) for group in groups for a in group.split() for b in group.split() if a != b)
    return "; ".join(f"{a}(*A) -> np.{b}(A)" for a, b in pairs)


OUTER = (
    "{0} is not a matrix: of two vectors, `@` makes a number and `*` a vector, even with `.T`. "
    "For a column times a row there is `np.outer`."
)

WRONG_VARIABLE = "{0} is not the variable that belongs there."

# Rules, and their sentence. {0} is the operand, and {A} is what A matched.
Slips = dict[str, str]

# If the answer is right without some part, that is the simplest explanation.
EXTRA: Slips = {
    "A + B -> A; A - B -> A; A * B -> A; A / B -> A; A @ B -> A": "{B} does not belong in {0}.",
    "A + B -> B; A - B -> -B; A * B -> B; A @ B -> B": "{A} does not belong in {0}.",
}

# An answer may have two of these, or of BROAD, at once.
COMMON: Slips = {
    "A / B -> B / A; A / K * B -> A * K / B": "the fraction {0} is upside down.",
    "M ** -1 -> np.linalg.inv(M); 1 / M -> np.linalg.inv(M); Y / M -> np.linalg.solve(M, Y)": (
        "{0} divides entry by entry, which is not what the inverse of a matrix does."
    ),
    "M ** K -> np.linalg.matrix_power(M, K)": (
        "{0} raises each entry to the power, which is not what a power of a matrix does."
    ),
    "S @ A -> S * A; A @ S -> A * S": "{0} has a single number beside `@`.",
    "V @ W -> np.outer(V, W) | np.outer(W, V); V * W -> np.outer(V, W) | np.outer(W, V)": OUTER,
    _confused("sum mean"): "{0} confuses a mean with a sum.",
    "accumulated": "each pass of the loop stores {0} in place of the one before, and adds nothing.",
    "axes": "{0} works along the wrong axis, or along too many.",
    "max(A, B) -> np.maximum(A, B); min(A, B) -> np.minimum(A, B)": (
        "{0} does not compare two things entry by entry. NumPy has another function for that."
    ),
    _confused("max min", "argmax argmin", "maximum minimum"): "{0} picks the wrong extreme.",
    _confused("max argmax", "min argmin"): "{0} confuses an entry with its position.",
    "A[0] -> A[-1]; A[-1] -> A[0]; A[1] -> A[-1]; M[:, 0] -> M[:, -1]; M[:, -1] -> M[:, 0]": (
        "{0} is taken from the wrong end. In what order do they come?"
    ),
    "M[A] -> M[:, A]; M[:, A] -> M[A]; M[A, :] -> M[:, A]": "{0} confuses a row with a column.",
    "V[K] -> np.max(V) | np.min(V)": "{0} picks by position, but are the entries sorted?",
    "A > B -> A >= B; A >= B -> A > B; A < B -> A <= B; A <= B -> A < B": (
        "{0} goes the wrong way when its two sides are equal."
    ),
    "A @ B -> A * B": "{0} sums its products, where the entries should stay apart.",
    "Y * Z -> Y @ Z": "{0} multiplies entry by entry, where the products should be summed.",
    "A + B -> A - B; A - B -> A + B": "{B} enters {0} with the wrong sign.",
    "brackets": "{0} is not grouped as you mean it. Check its brackets.",
    "M.T -> M": "{0} has a transpose too many.",
    "M @ P -> P @ M; outer(A, B) -> np.outer(B, A)": "the factors of {0} are in the wrong order.",
    "M -> M.T": "{0} is the wrong way round. Which index should go down its rows?",
    "V -> V[:, None]": "{0} is matched with the wrong axis when it is broadcast.",
    "I -> I + 1 | I - 1": "{0} is off by one. Python counts from 0, and stops before the end.",
    "R ** K -> R ** (K + 1) | R ** (K - 1) | R ** -K": "{0} has the wrong power.",
}

# As common, but they apply nearly anywhere, and so may fit a lone example by chance.
BROAD: Slips = {
    "E -> -E": "{0} has the wrong sign.",
    "E -> 2 * E | E / 2": "{0} is off by a constant factor.",
    "R -> R ** 2 | np.sqrt(R)": "{0} has the wrong power: is a square or a root lost?",
    "assigned": "{0} is not the value that belongs there.",
    "Q -> O": WRONG_VARIABLE,
    "renamed": "{0} uses the wrong variable.",
    "E -> E / L": "{0} is off by a count, as a sum is from a mean.",
}

RARER: Slips = {
    "F -> N": WRONG_VARIABLE,
    "I -> L": "{0} is not the right size.",
    "A * B -> A / B | B / A": "{0} multiplies, where it should divide.",
    "A / B -> A * B": "{0} divides, where it should multiply.",
    "R * B -> R ** B; K * R -> R ** K": "{0} is a product, where a power belongs.",
    "A ** R -> R ** A": "the base and the power of {0} have changed places.",
    "A + B -> A * B; A * B -> A + B": "{0} confuses a sum with a product.",
    "sum(A) * sum(B) -> np.sum(A * B); sum(A * B) -> np.sum(A) * np.sum(B)": (
        "{0} confuses a product of sums with a sum of products."
    ),
    "A > B -> A < B; A < B -> A > B; A >= B -> A <= B; A <= B -> A >= B;"
    "A == B -> A != B; A != B -> A == B": "the comparison {0} is the wrong way round.",
    "scopes": "{0} takes its steps in the wrong order. What belongs inside the call?",
    "S * A + B -> A + S * B; A + S * B -> S * A + B": "{S} multiplies the wrong term of {0}.",
    "(A + B) ** K -> A + B ** K | A ** K + B | A ** K + B ** K; (A - B) ** K -> A - B ** K;"
    "A ** K * B -> A * B ** K; A * B ** K -> A ** K * B": "{0} puts its power on the wrong part.",
    "1 - R ** 2 -> R * (1 - R); R * (1 - B) -> 1 - R ** 2; A * R * (1 - B) -> A * (1 - R ** 2)": (
        "{0} confuses the slope of tanh with that of the sigmoid."
    ),
    "V[:-1] -> V[::-1]; V[-1] -> V[::-1]": "{0} selects entries, and does not reverse them.",
    "V ** 2 -> np.outer(V, V)": OUTER,
    "K -> K + 1 | K - 1 | 2 * K | 3 * K | 0 | 6": "the number {0} is wrong.",
    "operators": "{0} has a wrong operator.",
    "exchanged": "two variables or indices have changed places in {0}.",
    "arguments": "the arguments of {0} are in the wrong order.",
    "M[A, B] -> M[B, A]": "{0} has its indices the wrong way round.",
    _confused("sin cos", "exp log", "zeros ones", "abs sign") + "; eye(A) -> np.ones((A, A));"
    "outer(A, B) -> A * B | A @ B | np.diag(A); diag(V) -> np.outer(V, V)": (
        "{0} calls the wrong function."
    ),
    "R ** K -> K * R ** (K - 1); log(R) -> 1 / R": "{0} has yet to be differentiated.",
    "len(V) -> np.linalg.norm(V); sum(V) -> np.linalg.norm(V); abs(V) -> np.linalg.norm(V)": (
        "{0} is not the length of a vector."
    ),
    "unwrapped": "{0} applies a function that does not belong there.",
    "min(V) -> V[N]; max(V) -> V[N]; mean(V) -> V[N]": "{0} is not the entry that belongs there.",
    "sum(V) -> np.max(V); mean(V) -> np.max(V); len(V) -> np.sum(V); norm(V) -> np.sum(V)": (
        "{0} reduces its entries to the wrong number."
    ),
    "Y -> np.sum(Y) | np.max(Y) | np.mean(Y); V -> len(V) | V[N]; M -> np.trace(M)": (
        "{0} has many entries, where one number belongs."
    ),
    "V -> np.diag(V)": "{0} is a vector, where a matrix belongs.",
    "M -> np.diag(M) | np.sum(M, 0)": "{0} is a matrix, where a vector belongs.",
    "M + S -> M + S * np.eye(len(M)); S + M -> M + S * np.eye(len(M));"
    "M - S -> M - S * np.eye(len(M)); S - M -> S * np.eye(len(M)) - M": (
        "the number {S} is combined with every entry of the matrix. Which matrix should it be?"
    ),
    "K -> K * np.ones(L); J -> np.arange(J)": "{0} is one number, where an array belongs.",
    "parts": "{0} has several parts, and only one is wanted.",
    "V -> V[::-1]": "{0} is in reverse order.",
    "R -> abs(R)": "{0} may be negative. Should its sign count?",
    "E -> np.maximum(E, 0)": "{0} may be negative. What should happen then?",
    "M -> np.linalg.inv(M); R -> 1 / R": "{0} is the inverse of what belongs there.",
    "Y -> Y - np.mean(Y, 0)": "{0} is not measured from its mean.",
    "M -> (M + M.T) / 2": "{0} would do only if it were symmetric.",
    "V -> V / np.linalg.norm(V)": "{0} would do only if it had length 1.",
    "R -> np.exp(R); wrapped": "{0} lacks a function around it.",
    "E -> E + 1 | 1 - E | E + 2": "{0} lacks a constant term.",
    "E -> E * N | E / N | N @ E | N.T @ E; M -> M @ N; V -> np.outer(V, N)": "{0} lacks a factor.",
    "E -> E + N | E - N | N - E": "{0} lacks a term.",
    "E -> 2 * E * N | E * np.sign(N) | E * np.dot(N, N) | E / np.dot(N, N) | 2 * E / L": (
        "{0} lacks a factor that depends on the data."
    ),
    "R -> 1": "{0} is not the quantity that belongs there.",
}

# Told beside another slip, if either explains the answer.
RIVALS: Slips = {
    "Q -> O; 1 -> O": "{0} is not the value that belongs there.",
    "unwrapped": RARER["unwrapped"],
}
