"""Counts what the CUDA kernels do for a cell, on the PTX interpreter."""

import csv
import os
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from contenders import GAP, GAP_EXTEND, GAP_OPEN, make_workload
from measuring import figure, print_table

RUN = Path(__file__).resolve().parents[1] / "run"
SECTOR_BYTES = 32
PAIRS, SIDE = 128, 256
LINEAR = [f"--gap={GAP}"]
AFFINE = [f"--gap-open={GAP_OPEN}", f"--gap-extend={GAP_EXTEND}"]
REFERENCE = ["matrix", "reference.npy", "--lengths=lengths.npy"]
POSTERIOR = ["--posterior=out.npy"]
CASES = {
    ("score/linear", "reference"): REFERENCE + LINEAR,
    ("score/affine", "reference"): REFERENCE + AFFINE,
    ("posterior/linear", "reference"): REFERENCE + LINEAR + POSTERIOR,
    ("posterior/affine", "reference"): REFERENCE + AFFINE + POSTERIOR,
    ("vjp/affine", "reference"): [
        *REFERENCE,
        *AFFINE,
        "--cotangent=reference.npy",
        "--vjp=out.npy",
    ],
    ("posterior/affine", "training"): ["matrix", "training.npy", *AFFINE, *POSTERIOR],
    ("score/affine", "proteins"): ["align", "a.fa", "b.fa", "--paired", "--score-only"],
}


def write_inputs(folder: Path) -> dict[str, int]:
    """Gives each workload's cells."""
    reference, random = make_workload(), np.random.default_rng(0)
    np.save(folder / "reference.npy", reference.scores)
    np.save(folder / "lengths.npy", reference.lengths)
    np.save(folder / "training.npy", random.normal(-0.5, 1, (PAIRS, SIDE, SIDE)).astype(np.float32))
    for name in "a.fa", "b.fa":
        proteins = random.choice(list("ACDEFGHIKLMNPQRSTVWY"), (PAIRS, SIDE))
        (folder / name).write_text("".join(f">p\n{''.join(each)}\n" for each in proteins))
    square = PAIRS * SIDE**2
    return {"reference": reference.lengths.prod(1).sum(), "training": square, "proteins": square}


def count(arguments: list[str], cells: int, folder: Path) -> list[str]:
    environment = os.environ | {"SOFTSW_PTX_CELLS": str(cells)}
    command = [str(RUN), "emulate", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    )
    table = done.stderr[done.stderr.index("kernel\t") :].splitlines()
    ours = [each for each in csv.DictReader(table, delimiter="\t") if "softsw" in each["kernel"]]
    instructions, doubles, sectors = (
        sum(float(kernel[f"{name}_a_cell"]) for kernel in ours)
        for name in ("instructions", "double", "sectors")
    )
    busiest = max(ours, key=lambda kernel: float(kernel["instructions_a_cell"]))
    return [*map(figure, (instructions, doubles, SECTOR_BYTES * sectors)), busiest["registers"]]


def main() -> None:
    rows = [
        ["operation", "workload", "precision", "instructions", "in double", "bytes", "registers"]
    ]
    with tempfile.TemporaryDirectory() as folder:
        cells = write_inputs(Path(folder))
        for (name, workload), precision in product(CASES, ("fast", "exact")):
            arguments = [*CASES[name, workload], f"--precision={precision}"]
            counts = count(arguments, cells[workload], Path(folder))
            rows.append([f"`{name}`", f"`{workload}`", precision, *counts])
    print_table(rows)


if __name__ == "__main__":
    main()
