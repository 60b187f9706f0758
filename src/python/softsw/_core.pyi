from typing import TypeAlias

# Scores, the gap or its opening, its extension or None, and the temperature.
_Quantities: TypeAlias = tuple[object, ...]

version: str
has_cuda: bool
option_names: list[str]
xla_cpu_handler: object
xla_cuda_handler: object

class Error(ValueError): ...

def run(
    inputs: _Quantities,
    lengths: object,
    options: str,
    score: object,
    gradients: _Quantities | None = None,
    weights: object = None,
    direction: _Quantities | None = None,
    stream: int = 0,
) -> None: ...
def decode(
    inputs: _Quantities,
    lengths: object,
    options: str,
    decoder: str,
    count: int,
    seed: int,
    span_cost: float,
) -> list[tuple[int, int, int, int, float, str]]: ...
def hits(
    inputs: _Quantities, lengths: object, options: str, most: int, least_score: float | None
) -> list[tuple[int, int, int, int, int, float, str, float]]: ...
def shut_down() -> None: ...
