version: str
has_cuda: bool
has_search: bool
recommended_span_cost: float
usual_least_probability: float
option_names: list[str]
xla_cpu_handler: object
xla_cuda_handler: object
xla_starting_handler: object

class Error(ValueError): ...

def evaluate(arrays: dict[str, object], options: str, stream: int) -> None: ...
def decode(
    arrays: dict[str, object],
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
    arrays: dict[str, object], options: str, stream: int, most: int, least_score: float | None
) -> list[tuple[int, int, int, int, int, float, str, float]]: ...
def matches(arrays: dict[str, object], options: str, stream: int, least: float) -> bytes: ...
def plans_made() -> int: ...
def shut_down() -> None: ...

# The rest is there only if `has_search`.

class RecordSet:
    @staticmethod
    def of_file(path: bytes) -> RecordSet: ...
    @staticmethod
    def of_query_file(path: bytes) -> RecordSet: ...
    @staticmethod
    def of_query_text(name: str, text: bytes) -> RecordSet: ...
    @staticmethod
    def of_text(name: str, text: bytes) -> RecordSet: ...
    @staticmethod
    def of_proteins(
        name: str,
        are_queries: bool,
        letters: list[str],
        stored: object,
        codebooks: object,
        model: str,
    ) -> RecordSet: ...
    def read(self) -> tuple[list[str], list[str], list[str]]:
        """The names, the letters and the warnings."""

class SteppedRun:
    def step(self) -> tuple[bool, bytes, list[str], str]:
        """Whether it is done, and what is new of the table, the warnings and the progress."""

    def stop(self) -> None:
        """Saves a search's checkpoint."""

def align(queries: RecordSet, targets: RecordSet, options: dict[str, bytes]) -> SteppedRun: ...
def search(queries: RecordSet, targets: RecordSet, options: dict[str, bytes]) -> SteppedRun: ...
