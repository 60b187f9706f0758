import runpy
import shutil
from pathlib import Path

import numpy as np
import softsw

SCRIPT = Path(__file__).parents[2] / "scripts" / "learn_scores.py"
LETTERS = "ACDEFGHIKLMNPQRSTVWY"


def test_learns_the_substitution_that_relatives_make(tmp_path, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    with (tmp_path / "labelled.fa").open("w") as fasta:
        for fold in range(60):
            ancestor = rng.choice(list(LETTERS + "WW"), 30)
            for member, swap in enumerate("WD"):
                letters = np.where(rng.random(30) < 0.3, rng.choice(list(LETTERS), 30), ancestor)
                print(f">{member}/a.{fold}.1.{member}", file=fasta)
                print("".join(letters).replace("W", swap), file=fasta)
    start = SCRIPT.parents[1] / "src/sources/tables/BLOSUM62"
    command = shutil.which("softsw", path=Path(softsw.__file__).parent / "bin")
    arguments = [tmp_path / "labelled.fa", start, "--softsw", command, "--rounds", 2]

    def learned(stiffness):
        monkeypatch.setattr(
            "sys.argv", list(map(str, [SCRIPT, *arguments, "--stiffness", stiffness]))
        )
        runpy.run_path(str(SCRIPT), run_name="__main__")
        [row] = (line for line in capsys.readouterr().out.splitlines() if line.startswith("W "))
        return float(row.split()[1 + LETTERS.index("D")])

    assert learned(1e-3) > learned(1e3) + 0.3
