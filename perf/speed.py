"""Times each operation against JAX and the yardstick, and how it scales. All in one run."""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import median

import numpy as np
from contenders import (
    GAP,
    GAP_EXTEND,
    GAP_OPEN,
    Scores,
    Workload,
    jax_training,
    layers,
    make_workload,
)
from matplotlib.figure import Figure
from measuring import Timing, figure, milliseconds, print_table, run_bench

OPERATIONS = ("score/linear", "posterior/linear", "posterior/affine", "vjp/affine")
# Each precision, and its method in softsw_bench.
METHODS = {"exact": "auto", "fast": "fast"}
Rates = dict[str, float]
MIN_TIME = "--benchmark_min_time=0.3"


def normal(pairs: int, side: int) -> Workload:
    scores = np.random.default_rng(0).normal(-0.5, 1, (pairs, side, side)).astype(np.float32)
    return Workload(scores, np.full((pairs, 2), side))


def save(workload: Workload, folder: Path) -> tuple[Path, Path]:
    folder.mkdir(exist_ok=True)
    np.save(folder / "scores.npy", workload.scores)
    np.save(folder / "lengths.npy", workload.lengths)
    return folder / "scores.npy", folder / "lengths.npy"


def check_agreement(
    name: str, precision: str, theirs: Scores, workload: Workload, build: Path, folder: Path
) -> None:
    """The bound is that of JAX's log space in float."""
    operation, gaps = name.split("/")
    scores, lengths = save(workload, folder)
    np.save(folder / "cotangent.npy", workload.cotangent)
    flags = {
        "score": [],
        "posterior": ["--posterior=out.npy"],
        "vjp": ["--cotangent=cotangent.npy", "--vjp=out.npy"],
    }[operation]
    flags += (
        [f"--gap={GAP}"]
        if gaps == "linear"
        else [f"--gap-open={GAP_OPEN}", f"--gap-extend={GAP_EXTEND}"]
    )
    command: list[str | Path] = [
        build / "bin" / "softsw",
        "matrix",
        scores,
        "--lengths",
        lengths,
        f"--precision={precision}",
        *flags,
    ]
    table = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    ours = (
        np.loadtxt(table, skiprows=1, usecols=1)
        if operation == "score"
        else np.load(folder / "out.npy")
    )
    if not np.abs(ours - theirs).max() < 2e-3 * np.abs(ours).max():
        raise SystemExit(f"JAX and softsw differ in {name}")


def bench_milliseconds(
    options: argparse.Namespace, name: str, precision: str, files: tuple[Path, Path]
) -> float:
    chosen = f"--benchmark_filter=^{name}/file/{METHODS[precision]}$"
    return run_bench(options.build, chosen, MIN_TIME, *files)[0].milliseconds


def against_jax(options: argparse.Namespace, folder: Path) -> dict[str, list[float]]:
    rows = [["operation", "workload", "JAX, ms"]]
    rows[0] += [title for each in METHODS for title in (f"`{each}`, GCUPS", "x JAX")]
    ratios = {}
    for title, workload in ("reference", make_workload()), ("training", normal(128, 256)):
        for name in OPERATIONS:
            contender = jax_training.prepare(name, workload, options.device)
            for precision in METHODS:
                check_agreement(name, precision, contender(), workload, options.build, folder)
            files = save(workload, folder)
            turns = [
                (
                    milliseconds(contender),
                    *(bench_milliseconds(options, name, p, files) for p in METHODS),
                )
                for _ in range(options.rounds)
            ]
            jax, *ours = map(median, zip(*turns, strict=True))
            cells = workload.lengths.prod(axis=1).sum()
            figures = [figure(each) for ms in ours for each in (cells / ms / 1e6, jax / ms)]
            rows.append([f"`{name}`", f"`{title}`", figure(jax), *figures])
            ratios[f"{name}, {title}"] = [jax / ms for ms in ours]
    print_table(rows)
    return ratios


def medians(options: argparse.Namespace, *runs: Callable[[], list[Timing]]) -> list[Rates]:
    """The GCUPS of each run's benchmarks. The runs take turns."""
    rates: list[dict[str, list[float]]] = [defaultdict(list) for _ in runs]
    for _ in range(2 * options.rounds + 1):
        for run, found in zip(runs, rates, strict=True):
            for timing in run():
                found[timing.name.split("/", 2)[2]].append(timing.gcups)
    return [{name: median(values) for name, values in found.items()} for found in rates]


def linear_scores(
    options: argparse.Namespace, names: str, *files: Path, threads: int | None = None
) -> Callable[[], list[Timing]]:
    flags = (f"--benchmark_filter=^score/linear/({names})$", "--benchmark_min_time=0.15")
    return lambda: run_bench(options.build, *flags, *files, threads=threads)


def against_yardstick(options: argparse.Namespace) -> None:
    rows = [
        ["`score/linear`", "precision", "GCUPS", "x yardstick", "x one thread", "of the roofline"]
    ]
    for title in "reference", "training", "ragged", "long":
        rates, alone = medians(
            options,
            linear_scores(options, f"{title}/(auto|fast|double|reading)|reference/yardstick"),
            linear_scores(options, f"{title}/(auto|fast|double)", threads=1),
        )
        for precision, method in (METHODS | {"double": "double"}).items():
            ours = rates[f"{title}/{method}"]
            figures = (ours, ours / rates["reference/yardstick"], ours / alone[f"{title}/{method}"])
            share = ours / rates[f"{title}/reading"]
            rows.append([f"`{title}`", precision, *map(figure, figures), f"{share:.0%}"])
    print_table(rows)


def scaling(options: argparse.Namespace, folder: Path) -> None:
    rows = [["`score/linear`, time", "precision", "ten times the pairs", "ten times the cells"]]
    for title, workloads in (
        ("reference", [make_workload(), make_workload(pairs=640), make_workload(stretch=10**0.5)]),
        ("training", [normal(128, 256), normal(1280, 256), normal(128, 810)]),
    ):
        runs = [
            linear_scores(options, "file/(auto|fast)", *save(each, folder / str(nth)))
            for nth, each in enumerate(workloads)
        ]
        found = medians(options, *runs)
        for precision, method in METHODS.items():
            base, *larger = (rates[f"file/{method}"] for rates in found)
            rows.append(
                [f"`{title}`", precision, *(figure(10 * base / rate) + "x" for rate in larger)]
            )
    print_table(rows)


def cliffs(options: argparse.Namespace) -> None:
    """Each case's rate, as a share of that on `training`."""
    chosen = "--benchmark_filter=/cliff-|^(score|posterior)/affine/training/(auto|fast)$"
    best: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for _ in range(options.rounds):
        for timing in run_bench(options.build, chosen, "--benchmark_min_time=0.1"):
            operation, _, case, method = timing.name.split("/")
            rates = best[case.removeprefix("cliff-")]
            rates[f"{operation}/{method}"] = max(timing.gcups, rates[f"{operation}/{method}"])
    columns = {
        f"{o}, `{p}`": f"{o}/{m}" for o in ("score", "posterior") for p, m in METHODS.items()
    }
    usual = best.pop("training")
    rows = [
        ["affine gaps", *columns],
        ["`training`, GCUPS", *(figure(usual[c]) for c in columns.values())],
    ]
    for case, rates in best.items():
        rows.append([f"`{case}`", *(f"{rates[c] / usual[c]:.2f}" for c in columns.values())])
    print_table(rows)


def through_layers(options: argparse.Namespace, folder: Path) -> None:
    rows = [["on `training`", "precision", "C++, ms", "`softsw.torch`", "`softsw.jax`"]]
    workload = normal(128, 256)
    files = save(workload, folder)
    for name, precision in product(("score/linear", "posterior/affine"), METHODS):
        calls = [
            each(workload, options.device, name, precision)
            for each in (layers.prepare_torch, layers.prepare_jax)
        ]
        for call in calls:
            call()
        turns = [
            [bench_milliseconds(options, name, precision, files), *map(milliseconds, calls)]
            for _ in range(3 * options.rounds)
        ]
        plain, *layered = map(median, zip(*turns, strict=True))
        ratios = (figure(each / plain) + "x" for each in layered)
        rows.append([f"`{name}`", precision, figure(plain), *ratios])
    print_table(rows)


def against_matmul(options: argparse.Namespace) -> None:
    """Embeddings of 512 features, against NumPy's product and then our matrix path."""
    queries, targets = np.random.default_rng(0).random((2, 128, 256, 512), np.float32)
    products = np.empty((128, 256, 256), np.float32)
    flags = ("--benchmark_filter=^score/affine/training/(auto|embeddings)$", MIN_TIME)
    turns = [
        [
            milliseconds(lambda: np.matmul(queries, targets.mT, out=products)),
            *(each.milliseconds for each in run_bench(options.build, *flags)),
        ]
        for _ in range(options.rounds)
    ]
    matmul, matrices, embeddings = map(median, zip(*turns, strict=True))
    figures = (matmul, matrices, embeddings, embeddings / (matmul + matrices))
    print_table(
        [
            [
                "on `training`",
                "NumPy's matmul, ms",
                "matrices, ms",
                "embeddings, ms",
                "ratio to their sum",
            ],
            ["`score/affine`", *map(figure, figures)],
        ]
    )


def draw(ratios: dict[str, list[float]], path: Path) -> None:
    chart = Figure(figsize=(7, 4.2), layout="constrained")
    axes = chart.subplots()
    places = np.arange(len(ratios))
    for nth, (precision, colour) in enumerate(zip(METHODS, ("#9db8d2", "#2a6ca6"), strict=True)):
        lengths = [each[nth] for each in ratios.values()]
        bars = axes.barh(places + 0.4 * nth - 0.2, lengths, 0.4, color=colour, label=precision)
        axes.bar_label(bars, fmt="%.0fx", padding=3)
    axes.set_yticks(places, list(ratios))
    chart.legend(loc="outside upper right", ncols=2, frameon=False)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel("times as fast as JAX (jit), computing the same")
    axes.spines[["top", "right"]].set_visible(False)
    chart.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--rounds", type=int, default=3, help="the tables have their median")
    parser.add_argument("--chart", type=Path, help="a PNG file to draw the first table in")
    options = parser.parse_args()
    options.build = options.build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        ratios = against_jax(options, Path(folder))
        print()
        against_yardstick(options)
        print()
        scaling(options, Path(folder))
        print()
        cliffs(options)
        print()
        through_layers(options, Path(folder))
        print()
    against_matmul(options)
    if options.chart:
        draw(ratios, options.chart)


if __name__ == "__main__":
    main()
