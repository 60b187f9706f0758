"""Points at which to check the layers' derivatives."""

import numpy as np
import softsw

KINDS = [
    "matrices",
    "embeddings",
    "one query",
    "all pairs",
    "sequences",
    "all sequences",
    "profiles",
    "transitions",
]
LENGTHS = np.array([[3, 4], [2, 3], [3, 1]])


def point(module, kind):
    """`named(function)` takes the values: the source's arrays, two gap scores and temperatures."""
    rng = np.random.default_rng(1)
    codes = rng.integers(0, 3, (3, 3)), rng.integers(0, 3, (3, 4))
    source, shapes = {
        "matrices": (lambda scores: scores, [(3, 3, 4)]),
        "embeddings": (softsw.Embeddings, [(3, 3, 2), (3, 4, 2)]),
        "one query": (softsw.Embeddings, [(3, 2), (3, 4, 2)]),
        "all pairs": (softsw.Embeddings, [(2, 1, 3, 2), (3, 4, 2)]),
        "sequences": (lambda table: softsw.Sequences(*codes, table), [(3, 3)]),
        "all sequences": (
            lambda table: softsw.Sequences(codes[0][:2, None], codes[1], table),
            [(3, 3)],
        ),
        "profiles": (lambda table: softsw.Profiles(table, codes[1]), [(3, 3)]),
        "transitions": (
            lambda scores, *_: scores,
            [(3, 3, 4), (1, 3, 1), (3, 1, 4), (1, 3, 4), ()],
        ),
    }[kind]
    lengths = np.stack([LENGTHS, LENGTHS[::-1]]) if kind.startswith("all") else LENGTHS
    temperature = [0.7, 0.7, 1.3] if kind in ("matrices", "sequences") else 0.7
    values = [*(rng.normal(size=each) for each in shapes), -2.0, -0.5, temperature]

    def named(function):
        def call(*given):
            *arrays, opening, extension, t = given
            keywords = {"gap_open": opening, "gap_extend": extension, "temperature": t}
            if kind == "transitions":
                given = dict(zip(("mm", "mi", "dm", "end"), arrays[1:], strict=True))
                keywords["transitions"] = softsw.Transitions(**given)
            return getattr(module, function)(source(*arrays), lengths, **keywords)

        return call

    return named, tuple(np.array(each) for each in values)


def differences(module, kind, convert):
    """A function of two numbers that move every input, and its derivatives by differences."""
    rng = np.random.default_rng(2)
    values = point(module, kind)[1]
    steps = [rng.normal(size=(2, *each.shape)) / 4 for each in values]

    def line_in(module, convert):
        score = point(module, kind)[0]("score")

        def line(x):
            moved = [
                convert(value) + x[0] * convert(step[0]) + x[1] * convert(step[1])
                for value, step in zip(values, steps, strict=True)
            ]
            return score(*moved) ** 2 / 10

        return line

    def slopes(function):
        return lambda x: (
            np.stack([function(x + h) - function(x - h) for h in 2e-4 * np.eye(2)], -1) / 4e-4
        )

    first = slopes(line_in(softsw, np.asarray))
    return line_in(module, convert), first(np.zeros(2)), slopes(first)(np.zeros(2))
