"""Counts what the CUDA kernels do for a cell of the reference workload, on the PTX interpreter."""

import csv
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from contenders import GAP, GAP_EXTEND, GAP_OPEN, make_workload
from measuring import figure, print_table

RUN = Path(__file__).resolve().parents[1] / "run"
OUTPUTS = {"score": [], "posterior": ["--posterior", "p.npy"]}
GAPS = {
    "linear": [f"--gap={GAP}"],
    "affine": [f"--gap-open={GAP_OPEN}", f"--gap-extend={GAP_EXTEND}"],
}
SUMMED = {
    "instructions_a_cell": "instructions a cell",
    "double_a_cell": "of them in double",
    "sectors_a_cell": "sectors a cell",
    "barriers": "barriers in all",
}


def main() -> None:
    workload = make_workload()
    environment = os.environ | {"SOFTSW_PTX_CELLS": str(workload.lengths.prod(1).sum())}
    rows = [["operation", *SUMMED.values(), "most registers"]]
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "s.npy"), workload.scores)
        np.save(Path(folder, "l.npy"), workload.lengths)
        for operation, outputs in OUTPUTS.items():
            for gaps, flags in GAPS.items():
                command = [str(RUN), "emulate", "matrix", "s.npy", "--lengths=l.npy"]
                done = subprocess.run(
                    [*command, *flags, *outputs],
                    cwd=folder,
                    env=environment,
                    capture_output=True,
                    text=True,
                    check=True,
                )
                table = done.stderr[done.stderr.index("kernel\t") :].splitlines()
                ours = [k for k in csv.DictReader(table, delimiter="\t") if "softsw" in k["kernel"]]
                sums = (figure(sum(float(kernel[name]) for kernel in ours)) for name in SUMMED)
                registers = max(int(kernel["registers"]) for kernel in ours)
                rows.append([f"`{operation}/{gaps}`", *sums, str(registers)])
    print_table(rows)


if __name__ == "__main__":
    main()
