"""Measures how well `softsw align` recovers the curated alignments in Debian's hmmer-examples.

    python3 perf/recovery.py [--seed N] [--dna] ["FLAGS" ...]

Each FLAGS is one row of the table, on top of the defaults.
"""

import argparse
import csv
import gzip
import itertools
import random
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import print_table

ROOT = Path(__file__).resolve().parent.parent
PROTEINS = ["Caudal_act", "fn3", "LuxC", "Patched", "Pkinase", "RRM_1", "SMC_N"]
DNA = ["MADE1"]
MOST_PAIRS = 400
MOST_CELLS = 20_000_000
LONGEST_FLANK = 50


@dataclass(frozen=True)
class Pair:
    query: str
    target: str
    matches: set[tuple[int, int]]


def read_family(examples: Path, name: str) -> list[str]:
    """The rows of a Stockholm file. Upper case marks the columns that are aligned."""
    path = next(examples.glob(f"t*/{name}.sto*"))
    data = path.read_bytes()
    rows: dict[str, str] = {}
    for line in (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines():
        if line.strip() and not line.startswith(("#", "//")):
            key, letters = line.split()
            rows[key] = rows.get(key, "") + letters
    return list(rows.values())


def with_flanks(row: str, rng: random.Random) -> tuple[str, dict[int, int]]:
    """A sequence between unrelated letters, and the position that each aligned column has in it."""
    columns = [column for column, letter in enumerate(row) if letter.isalpha()]
    letters = "".join(row[column] for column in columns)
    before, after = ("".join(rng.choices(letters, k=rng.randint(0, LONGEST_FLANK))) for _ in "ab")
    places = {c: len(before) + nth for nth, c in enumerate(columns) if row[c].isupper()}
    return before + letters + after, places


def draw_pairs(rows: list[str], rng: random.Random) -> list[Pair]:
    candidates = list(itertools.combinations(rows, 2))
    rng.shuffle(candidates)
    pairs: list[Pair] = []
    cells = 0
    for both in candidates[:MOST_PAIRS]:
        (query, in_query), (target, in_target) = (with_flanks(row, rng) for row in both)
        matches = {(in_query[c], in_target[c]) for c in in_query.keys() & in_target.keys()}
        pairs.append(Pair(query, target, matches))
        cells += len(query) * len(target)
        if cells > MOST_CELLS:
            break
    return pairs


def matches_of(row: dict[str, str]) -> set[tuple[int, int]]:
    i, j = int(row["query_start"]) - 1, int(row["target_start"]) - 1
    matches: set[tuple[int, int]] = set()
    for digits, step in re.findall(r"(\d+)(\D)", row["cigar"]):
        count = int(digits)
        if step == "M":
            matches.update((i + k, j + k) for k in range(count))
        i += count * (step != "D")
        j += count * (step != "I")
    return matches


def measure(command: Path, pairs: list[Pair], flags: str) -> tuple[float, ...]:
    """Recall, precision, F1 and confidence, over all the matches of one family."""
    with tempfile.TemporaryDirectory() as folder:
        queries, targets = Path(folder, "queries.fa"), Path(folder, "targets.fa")
        queries.write_text("".join(f">q\n{pair.query}\n" for pair in pairs))
        targets.write_text("".join(f">t\n{pair.target}\n" for pair in pairs))
        arguments = [str(command), "align", str(queries), str(targets), "--paired", *flags.split()]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    right = found = expected = 0.0
    for pair, row in zip(
        pairs, csv.DictReader(done.stdout.splitlines(), delimiter="\t"), strict=True
    ):
        matches = matches_of(row)
        right += len(matches & pair.matches)
        found += len(matches)
        expected += len(matches) * float(row["confidence"])
    true = sum(len(pair.matches) for pair in pairs)
    return right / true, right / found, 2 * right / (true + found), expected / found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="FLAGS")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--dna", action="store_true")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--examples", type=Path, default=Path("/usr/share/doc/hmmer/examples"))
    options = parser.parse_args()
    if not options.examples.is_dir():
        raise SystemExit(f"{options.examples} is missing: install Debian's hmmer-examples")

    rng = random.Random(options.seed)
    names = DNA if options.dna else PROTEINS
    families = [draw_pairs(read_family(options.examples, name), rng) for name in names]
    print(f"{sum(map(len, families))} pairs")
    table = [["flags", "recall", "precision", "F1", "confidence"]]
    for flags in ["", *options.rows]:
        figures = [measure(options.build / "bin" / "softsw", pairs, flags) for pairs in families]
        means = (f"{statistics.mean(column):.3f}" for column in zip(*figures, strict=True))
        table.append([f"`{flags}`" if flags else "the defaults", *means])
    print_table(table)


if __name__ == "__main__":
    main()
