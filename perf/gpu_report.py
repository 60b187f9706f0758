"""Runs a CUDA build's tests, compute-sanitizer and benchmarks, and prints one table."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from measuring import Timing, figure, print_table, run_bench

# Only the team sweep has shared memory and barriers.
TESTS_OF_TOOL = {
    "memcheck": "*/cuda_*:PlanOf.*",
    "racecheck": "*/cuda_tiled",
    "synccheck": "*/cuda_tiled",
}


BENCHMARK_FLAGS = (
    "--benchmark_filter=^score/linear/|/auto$",
    "--benchmark_repetitions=5",
    "--benchmark_min_time=0.1",
)


def check(name: str, command: list[str | Path], build: Path) -> tuple[bool, list[str]]:
    """Runs the test program. A run of no tests has failed."""
    print(f"running {name}", file=sys.stderr)
    log = build / f"{name}.log"
    with log.open("w") as output:
        try:
            status = subprocess.call(command, stdout=output, stderr=subprocess.STDOUT)
        except OSError as error:
            status = 1
            print(error, file=output)
    count = re.search(r"\[  PASSED  \] ([1-9]\d*) test", log.read_text(errors="replace"))
    if status != 0 or count is None:
        return False, [name, f"FAILED: see {log}", "", ""]
    return True, [name, f"{count[1]} passed", "", ""]


def benchmark(build: Path) -> tuple[bool, list[list[str]]]:
    print("running benchmarks", file=sys.stderr)
    repetitions: dict[str, list[Timing]] = defaultdict(list)
    try:
        for timing in run_bench(build, *BENCHMARK_FLAGS):
            repetitions[timing.name].append(timing)
    except RuntimeError as error:
        return False, [["benchmarks", f"FAILED: {error}", "", ""]]
    return True, [
        [
            name,
            figure(median(run.milliseconds for run in runs)) + " ms",
            figure(median(run.gcups for run in runs)),
            runs[0].launches_text(),
        ]
        for name, runs in repetitions.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of a CUDA build")
    parser.add_argument("--sanitizer", default="compute-sanitizer")
    options = parser.parse_args()
    tests = options.build.resolve() / "bin" / "softsw_tests"
    if not tests.exists():
        parser.error(f"{tests} has not been built")

    checks = [check("tests", [tests], options.build)]
    for tool, chosen in TESTS_OF_TOOL.items():
        sanitizer = [options.sanitizer, "--tool", tool, "--error-exitcode", "1"]
        checks.append(check(tool, [*sanitizer, tests, f"--gtest_filter={chosen}"], options.build))
    timed, timings = benchmark(options.build)

    print_table([["what", "result", "GCUPS", "launches"], *(row for _, row in checks), *timings])
    sys.exit(0 if timed and all(passed for passed, _ in checks) else 1)


if __name__ == "__main__":
    main()
