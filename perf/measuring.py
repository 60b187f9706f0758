"""Runs softsw_bench, and prints tables."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Timing:
    name: str
    milliseconds: float
    gcups: float
    launches: int
    replays: int
    hardware: str

    def launches_text(self) -> str:
        return f"{self.launches}" + (f" + {self.replays} graph" if self.replays else "")


def run_bench(
    build: Path, *arguments: str | Path, threads: int | None = None, seconds: float | None = None
) -> list[Timing]:
    """One Timing for each repetition of each benchmark. Raises if a score is wrong."""
    command = [build / "bin" / "softsw_bench", "--benchmark_format=json", *arguments]
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, check=False, timeout=seconds
    )
    printed = json.loads(done.stdout or "{}")
    runs = printed.get("benchmarks", [])
    errors = [f"{run['name']}: {run['error_message']}" for run in runs if "error_message" in run]
    if done.returncode != 0 or not runs:
        raise RuntimeError(f"softsw_bench failed: {'; '.join(errors) or done.stderr.strip()}")
    return [
        Timing(
            run["name"],
            run["real_time"],
            run["GCUPS"],
            int(run["launches"]),
            int(run["replays"]),
            printed["context"].get("hardware", ""),
        )
        for run in runs
        if run["run_type"] == "iteration"
    ]


def milliseconds(call: Callable[[], object]) -> float:
    """The mean over at least 0.2 s, as softsw_bench takes it."""
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < 0.2:
        call()
        calls += 1
    return 1e3 * elapsed / calls


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """As Markdown. The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for name, *cells in (rows[0], rule, *rows[1:]):
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print("|", " | ".join([name.ljust(widths[0]), *padded]), "|", flush=True)
