"""Times the published contenders and softsw on the same input, and checks that all agree."""

import argparse
import io
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from contenders import (
    GAP,
    TEMPERATURE,
    Contender,
    Scores,
    Workload,
    jax_scan,
    layers,
    make_workload,
    numpy_loop,
    torch_diagonals,
)
from measuring import figure, milliseconds, print_table, run_bench

Prepare = Callable[[Workload, str], Contender]

JAX = "JAX, jit"
YARDSTICK = "scalar C++ yardstick"
CUDA_GRAPHS = "PyTorch, CUDA Graphs"
SLOW_LOOPS: dict[str, Prepare] = {
    "NumPy loop": numpy_loop.prepare,
    "PyTorch, pair by pair": torch_diagonals.prepare_pair_by_pair,
}
BATCHED: dict[str, Prepare] = {
    "PyTorch, batch innermost + JIT": torch_diagonals.prepare_jit,
    CUDA_GRAPHS: torch_diagonals.prepare_cuda_graph,
    JAX: jax_scan.prepare,
    "softsw.torch": layers.prepare_torch,
    "softsw.jax": layers.prepare_jax,
}
SCHEDULES = ("diagonal", "graph", "tiled", "auto")
FLAGS = {each: [f"--schedule={each}", "--precision=exact"] for each in SCHEDULES}
FLAGS["fast"] = ["--precision=fast"]
OURS = {"yardstick": YARDSTICK} | {method: f"softsw {method}" for method in FLAGS}


def softsw_scores(build: Path, scores: Path, lengths: Path, method: str) -> Scores:
    flags = [f"--gap={GAP}", f"--temperature={TEMPERATURE}", *FLAGS[method]]
    command: list[str | Path] = [build / "bin" / "softsw", "matrix", scores, "--lengths", lengths]
    table = subprocess.check_output([*command, *flags], text=True)
    return np.loadtxt(io.StringIO(table), np.float32, skiprows=1, usecols=1)


def check_agreement(results: dict[str, Scores]) -> float:
    """The greatest relative difference from softsw. The bound is that of log space in float."""
    ours = results[OURS["auto"]]
    differences = {name: float(np.abs(scores / ours - 1).max()) for name, scores in results.items()}
    for name, difference in differences.items():
        if not difference < 1e-5:
            raise RuntimeError(f"{name} differs from softsw by a relative {difference:.2g}")
    return max(differences.values())


def compare(
    title: str, workload: Workload, rivals: dict[str, Prepare], options: argparse.Namespace
) -> None:
    contenders = {
        name: prepare(workload, options.device)
        for name, prepare in rivals.items()
        if name != CUDA_GRAPHS or options.device == "cuda"
    }
    times: dict[str, list[float]] = defaultdict(list)
    launches: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        scores, lengths = Path(folder, "scores.npy"), Path(folder, "lengths.npy")
        np.save(scores, workload.scores)
        np.save(lengths, workload.lengths)
        # These first calls also compile. softsw_bench checks the yardstick itself.
        results = {name: contender() for name, contender in contenders.items()}
        results |= {OURS[m]: softsw_scores(options.build, scores, lengths, m) for m in FLAGS}
        difference = check_agreement(results)

        # Taking turns spreads a noisy spell over all of them.
        names = f"^score/linear/file/({'|'.join(OURS)})$"
        flags = (f"--benchmark_filter={names}", "--benchmark_min_time=0.2")
        for _ in range(options.rounds):
            for name, contender in contenders.items():
                times[name].append(milliseconds(contender))
            for timing in run_bench(options.build, *flags, scores, lengths):
                name = OURS[timing.name.rpartition("/")[2]]
                times[name].append(timing.milliseconds)
                launches[name] = timing.launches_text()

    cells = int(workload.lengths.prod(axis=1).sum())
    print(f"\n{title}: {len(workload.scores)} pairs, {cells:,} cells.", end=" ")
    print(f"All scores agree within a relative {difference:.0e}.\n")
    print_results([*rivals, *OURS.values()], times, launches, cells)


def print_results(
    names: list[str], times: dict[str, list[float]], launches: dict[str, str], cells: int
) -> None:
    rows = [["method", "ms", "GCUPS", "x JAX", "x yardstick", "launches"]]
    for name in names:
        if name not in times:
            rows.append([name, "needs a GPU", "", "", "", ""])
            continue
        ms = median(times[name])
        figures = (ms, cells / ms / 1e6, median(times[JAX]) / ms, median(times[YARDSTICK]) / ms)
        rows.append([name, *map(figure, figures), launches.get(name, "")])
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--rounds", type=int, default=7, help="the table has their median")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        version = subprocess.check_output(
            [options.build / "bin" / "softsw", "--version"], text=True
        )
        if ("cuda" in version) != (options.device == "cuda"):
            parser.error(f"{options.build} is not built for --device {options.device}")
        compare("Reference", make_workload(), SLOW_LOOPS | BATCHED, options)
        compare("Three times the lengths", make_workload(stretch=3), BATCHED, options)
        compare("Ten times the pairs", make_workload(pairs=640), BATCHED, options)
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare: {error}")


if __name__ == "__main__":
    main()
