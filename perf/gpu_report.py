"""Runs a CUDA build's tests, compute-sanitizer, benchmarks and rivals, and prints one table."""

import argparse
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

from measuring import figure, milliseconds, print_table, run_bench

Row = list[str]

HOST_TESTS = "*/openmp_*:*/serial_*:Lanes.*:Large.*:Products.*"
# Only the warps have shared memory and barriers.
TESTS_OF_TOOL = {
    "memcheck": "*/cuda_tiled:PlanOf.*",
    "racecheck": "Score.*/cuda_tiled:Decoded.*/cuda_tiled:Derivatives.*/cuda_tiled",
    "synccheck": "*/cuda_tiled",
}
BENCHMARKS = (
    "^(score|posterior|vjp)/[a-z]+/[a-z]+/(auto|fast)$|^score/affine/(training|large)/sequences-fast$"
    "|^score/linear/reference/(diagonal|graph)$"
)
RIVALS = {
    "JAX, jit": ("jax_scan", "prepare"),
    "PyTorch, batch innermost + JIT": ("torch_diagonals", "prepare_jit"),
    "PyTorch, CUDA Graphs": ("torch_diagonals", "prepare_cuda_graph"),
}
# Each step's limit on a card. With the rivals' compilation, they come to under ten minutes.
SECONDS = {"tests": 210, "sanitizer": 60, "benchmarks": 120}


def check(name: str, command: list[str | Path], build: Path, seconds: float | None) -> Row:
    """Runs the test program. A run of no tests has failed."""
    print(f"running {name}", file=sys.stderr)
    log = build / f"{name}.log"
    with log.open("w") as output:
        try:
            status = subprocess.call(command, stdout=output, stderr=output, timeout=seconds)
        except (OSError, subprocess.TimeoutExpired) as error:
            status = 1
            print(error, file=output)
    count = re.search(r"\[  PASSED  \] ([1-9]\d*) test", log.read_text(errors="replace"))
    return [name, f"{count[1]} passed" if status == 0 and count else f"FAILED: see {log}"]


def benchmarks(build: Path, is_card: bool) -> list[Row]:
    print("running benchmarks", file=sys.stderr)
    chosen, least = (
        (BENCHMARKS, 0.2) if is_card else ("^(score|posterior).*reference/(auto|fast)$", 1e-3)
    )
    flags = (f"--benchmark_filter={chosen}", f"--benchmark_min_time={least}")
    try:
        timings = run_bench(build, *flags, seconds=SECONDS["benchmarks"])
    except (RuntimeError, subprocess.TimeoutExpired) as error:
        return [["benchmarks", f"FAILED: {error}"]]
    if not is_card:
        return [[each.name, "ran; an interpreter gives no time"] for each in timings]
    return [
        [each.name, f"{figure(each.milliseconds)} ms", figure(each.gcups), each.launches_text()]
        for each in timings
    ]


def rival(name: str, device: str, ours: list[float]) -> Row:
    """On the reference workload, if its framework is installed."""
    print(f"running {name}", file=sys.stderr)
    module, function = RIVALS[name]
    title = f"score/linear/reference: {name}, on {device}"
    try:
        prepare = getattr(importlib.import_module(f"contenders.{module}"), function)
        workload = importlib.import_module("contenders").make_workload()
        contender = prepare(workload, device)
        if not abs(contender() / ours - 1).max() < 1e-5:
            return [title, "FAILED: its scores differ from softsw's"]
    except (ImportError, RuntimeError, AssertionError) as error:
        return [title, f"not run: {str(error).splitlines()[0][:60]}"]
    taken = min(milliseconds(contender) for _ in range(3))
    return [title, f"{figure(taken)} ms", figure(workload.lengths.prod(1).sum() / taken / 1e6)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of a CUDA build")
    parser.add_argument("--sanitizer", default="compute-sanitizer")
    parser.add_argument("--rivals-on", choices=("cuda", "cpu"), default="cuda")
    options = parser.parse_args()
    build = options.build.resolve()
    paths = (os.environ.get("LD_LIBRARY_PATH"), str(build / "lib"))
    os.environ |= {
        "LD_LIBRARY_PATH": ":".join(filter(None, paths)),
        "SOFTSW_BIN": str(build / "bin"),
        "SOFTSW_SOURCE": str(Path(__file__).resolve().parents[1]),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # PyTorch needs the GPU's memory too.
    }
    try:
        table = subprocess.check_output([build / "bin" / "softsw", "reference", "--untimed"])
        hardware = run_bench(build, "--benchmark_filter=reference/reading")[0].hardware
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"gpu_report: {error}")
    ours = [float(line.split()[1]) for line in table.splitlines()[1:]]
    is_card = hardware != "PTX interpreter"

    tests = build / "bin" / "softsw_tests"
    limit = SECONDS["tests"] if is_card else None
    rows = [check("tests", [tests, f"--gtest_filter=-{HOST_TESTS}"], build, limit)]
    for tool, chosen in TESTS_OF_TOOL.items():
        sanitizer = [options.sanitizer, "--tool", tool, "--error-exitcode", "1"]
        command = [*sanitizer, tests, f"--gtest_filter={chosen}"]
        rows.append(
            check(tool, command, build, SECONDS["sanitizer"]) if is_card else [tool, "needs a card"]
        )
    rows += benchmarks(build, is_card)
    rows += [rival(name, options.rivals_on, ours) for name in RIVALS]

    print_table([[hardware, "result", "GCUPS", "launches"], *([*row, "", ""][:4] for row in rows)])
    sys.exit(int(any(row[1].startswith("FAILED") for row in rows)))


if __name__ == "__main__":
    main()
