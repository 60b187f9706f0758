"""The arguments that NumPy, PyTorch and JAX share."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar

from softsw._core import option_names
from softsw._sources import Transitions

Gap = TypeVar("Gap")
End = Literal["query-start", "query-end", "target-start", "target-end"]


class Options(TypedDict, total=False):
    """Which alignments count, and how they are computed. The others override the preset."""

    preset: Literal[
        "default", "smurf", "smurf-affine", "dedal", "saigo-vert", "orihime", "needleman-wunsch"
    ]
    mode: Literal["local", "global", "fit", "overlap"]
    turns: Literal["both", "one", "none"]
    turn_cost: Literal["open", "extend"]
    end: Literal["any", "match"]
    min_matches: Literal[0, 1, 2]
    schedule: Literal["auto", "diagonal", "graph", "tiled"]
    memory_limit: int
    precision: Literal["exact", "fast"]
    free_ends: str | Sequence[End]
    band: int | None


class Keywords(Options, total=False):
    """Those of `softsw.score`, which the other functions take too."""

    gap: Any
    gap_open: Any
    gap_extend: Any
    temperature: Any
    mask: Any
    transitions: Transitions | None


NAMES = tuple(option_names)


def options_text(options: Mapping[str, object]) -> str:
    """As text, which torch.compile and jax.jit both keep as a constant."""
    for name in options:
        if name not in NAMES:
            raise TypeError(f"there is no option '{name}'. There are: {', '.join(NAMES)}")
    return "".join([f"{name}={_text(name, options[name])}," for name in NAMES if name in options])


def _text(name: str, value: object) -> object:
    if value is None and name in ("free_ends", "band"):
        return "none"
    if name == "free_ends" and isinstance(value, (list, tuple, set, frozenset)):
        return "+".join(sorted(value)) or "none"
    return value.replace(",", "+") if isinstance(value, str) else value


def gap_scores(
    gap: Gap | None, gap_open: Gap | None, gap_extend: Gap | None
) -> tuple[Gap | float, Gap | None]:
    """The second is None for linear gaps."""
    if gap_open is None and gap_extend is None:
        return 0.0 if gap is None else gap, None
    if gap is not None or gap_open is None or gap_extend is None:
        values = {"gap": gap, "gap_open": gap_open, "gap_extend": gap_extend}
        given = " and ".join([name for name, value in values.items() if value is not None])
        raise TypeError(f"give either gap, or both gap_open and gap_extend, not {given}")
    return gap_open, gap_extend
