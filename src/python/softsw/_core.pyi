version: str
has_cuda: bool
recommended_span_cost: float
option_names: list[str]
presets: dict[str, dict[str, str]]
xla_cpu_handler: object
xla_cuda_handler: object

class Error(ValueError): ...

def evaluate(arrays: list[object], options: str, stream: int) -> None: ...
def decode(
    arrays: list[object],
    options: str,
    stream: int,
    decoder: str,
    count: int,
    seed: int,
    first_pair: int,
    span_cost: float,
    scales_span_cost: bool,
) -> list[tuple[int, int, int, int, float, str]]: ...
def hits(
    arrays: list[object], options: str, stream: int, most: int, least_score: float | None
) -> list[tuple[int, int, int, int, int, float, str, float]]: ...
def shut_down() -> None: ...
