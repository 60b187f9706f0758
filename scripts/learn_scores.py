#!/usr/bin/env python3
"""Learns the protein table and gap scores of `softsw search` from labelled sequences.

A record's name ends in `/CLASS.FOLD.SUPERFAMILY.FAMILY`, as in SCOP. Two records of one superfamily
are relatives, and two of different folds are not.

Each round searches some queries against all records with the present scores, and takes the
gradient of each hit's score: its expected count of every substitution and gap step. To first order,
that gives the hit's score under any other table. The table is then fitted, over the hits of all
rounds, so that each query's relatives rank above its false hits.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import softsw.torch
import torch
from torch import Tensor

LETTERS = "ACDEFGHIKLMNPQRSTVWY"
# Robinson and Robinson's, with which the search balances its scores.
PERCENTS = "7.8 1.9 5.4 6.3 3.9 7.4 2.2 5.1 5.7 9.0 2.2 4.5 5.2 4.3 5.1 7.1 5.8 6.4 1.3 3.2"
BACKGROUND = torch.tensor([float(each) for each in PERCENTS.split()], dtype=torch.float64)
BACKGROUND /= BACKGROUND.sum()
FIRST_GAPS = (-4.6, -0.42)
# Hits beyond these E-values are too strong or too weak to change places with a false one.
EVALUES = (1e-6, 40)
FALSE_HITS = 20
# Of a superfamily. Otherwise the largest would decide the table.
MOST_QUERIES = 12


@dataclass
class Record:
    name: str
    letters: str

    def label(self, depth: int) -> str:
        return ".".join(self.name.rpartition("/")[2].split(".")[:depth])


@dataclass
class Hits:
    """Sorted by query. Under the scores x, a hit's -ln E is about `offsets + counts @ x`."""

    queries: Tensor
    #: The mean of a hit's shares of its query's relatives, and of those in other families.
    shares: Tensor
    offsets: Tensor
    counts: Tensor


def read_records(command: str, path: Path) -> list[Record]:
    lines = subprocess.check_output([command, "fasta", path], text=True).splitlines()
    pairs = zip(lines[::2], lines[1::2], strict=True)
    records = [Record(name[1:], re.sub(f"[^{LETTERS}]", "", letters)) for name, letters in pairs]
    for record in records:
        if record.label(3).count(".") < 2:
            sys.exit(f"{path}: the name {record.name} does not end in /CLASS.FOLD.SUPERFAMILY")
    return records


def choose_queries(records: list[Record]) -> list[Record]:
    superfamilies = defaultdict(list)
    for record in records:
        superfamilies[record.label(3)].append(record)
    return [
        record
        for members in superfamilies.values()
        for record in members[:: math.ceil(len(members) / MOST_QUERIES)]
        if len(members) > 1
    ]


def read_table(path: Path) -> Tensor:
    """A table in NCBI's format, scaled to nats."""
    header, *rows = (line.split() for line in path.read_text().splitlines() if line[:1] not in "#")
    scores = {row[0]: dict(zip(header, map(float, row[1:]), strict=False)) for row in rows}
    table = torch.tensor([[scores[a][b] for b in LETTERS] for a in LETTERS], dtype=torch.float64)
    units = torch.logspace(-1, 2, 3000, dtype=torch.float64)
    means = BACKGROUND @ (table / units[:, None, None]).exp() @ BACKGROUND
    return table / units[means > 1].max()


def table_text(table: Tensor) -> str:
    rows = [
        a + "".join(f" {score:6.3f}" for score in row)
        for a, row in zip(LETTERS, table.tolist(), strict=True)
    ]
    return "\n".join([" " + "".join(f" {a:>6}" for a in LETTERS), *rows])


def split(scores: Tensor) -> tuple[Tensor, Tensor]:
    """Into the table, and the open and extend scores."""
    return scores[:-2].reshape(len(LETTERS), -1), scores[-2:]


def balanced(scores: Tensor) -> Tensor:
    table, gaps = split(scores)
    table = (table + table.T) / 2
    gap_weight = gaps[0].exp() / -gaps[1].expm1()
    excess = (BACKGROUND @ table.exp() @ BACKGROUND).log() + 2 * gap_weight.log1p()
    return torch.cat([(table - excess).flatten(), gaps])


def search(
    command: str, queries: list[Record], targets: list[Record], scores: Tensor
) -> list[tuple[int, int, float]]:
    """Each hit's query, target and E-value, best first."""
    table, gaps = split(scores)
    with tempfile.TemporaryDirectory() as folder:
        for name, records in (("queries", queries), ("targets", targets)):
            text = "".join(f">{nth}\n{each.letters}\n" for nth, each in enumerate(records))
            Path(folder, name).write_text(text)
        Path(folder, "table").write_text(table_text(table))
        flags = (
            f"search queries targets --matrix table --temperature 1 --gap-open {gaps[0]} "
            f"--gap-extend {gaps[1]} --evalue {EVALUES[1]} --top 1000 --score-only --quiet"
        )
        out = subprocess.check_output([command, *flags.split()], cwd=folder)
    rows = (line.split() for line in out.splitlines()[1:])
    return [(int(row[0]), int(row[1]), float(row[-1])) for row in rows]


def expected_counts(pairs: list[tuple[Record, Record]], scores: Tensor) -> Tensor:
    """The gradient of each pair's smooth score by `scores`."""
    table, gaps = split(scores.float())
    counts = torch.empty(len(pairs), len(scores))
    lengths = torch.tensor([[len(a.letters), len(b.letters)] for a, b in pairs])
    for batch in (lengths[:, 0] // 32 * 100_000 + lengths[:, 1]).argsort().split(32):
        a, b = (one_hot([pairs[nth][side] for nth in batch.tolist()]) for side in (0, 1))
        matrices = (a @ table @ b.mT).requires_grad_()
        own_gaps = gaps.repeat(len(batch), 1).requires_grad_()
        total = softsw.torch.score(
            matrices,
            lengths[batch],
            gap_open=own_gaps[:, 0, None, None],
            gap_extend=own_gaps[:, 1, None, None],
            preset="dedal",
            precision="fast",
        ).sum()
        posterior, steps = torch.autograd.grad(total, (matrices, own_gaps))
        counts[batch] = torch.cat([(a.mT @ posterior @ b).flatten(1), steps], 1)
    return counts


def one_hot(records: list[Record]) -> Tensor:
    """Records x positions x letters. Padding is 0."""
    rows = torch.eye(len(LETTERS) + 1, len(LETTERS))
    longest = max(len(each.letters) for each in records)
    return rows[np.array([[LETTERS.find(a) for a in e.letters.ljust(longest)] for e in records])]


def find_hits(command: str, queries: list[Record], targets: list[Record], scores: Tensor) -> Hits:
    sizes = Counter((depth, each.label(depth)) for each in targets for depth in (3, 4))
    false_hits: Counter[int] = Counter()
    kept = []
    for nth, found, evalue in search(command, queries, targets, scores):
        query, target = queries[nth], targets[found]
        if query.label(2) != target.label(2) and false_hits[nth] < FALSE_HITS:
            false_hits[nth] += 1
            kept.append((nth, target, 0.0, max(evalue, EVALUES[0])))
        elif query.label(3) == target.label(3) and query is not target and evalue > EVALUES[0]:
            superfamily, family = sizes[3, query.label(3)], sizes[4, query.label(4)]
            remote = 0 if query.label(4) == target.label(4) else 1 / (superfamily - family)
            kept.append((nth, target, (1 / (superfamily - 1) + remote) / 2, evalue))
    numbers, found_targets, shares, evalues = zip(*kept, strict=True)
    pairs = [(queries[nth], target) for nth, target in zip(numbers, found_targets, strict=True)]
    counts = expected_counts(pairs, scores)
    offsets = -torch.tensor(evalues).log() - counts @ scores.float()
    return Hits(torch.tensor(numbers), torch.tensor(shares), offsets, counts)


def share_found(hits: Hits, scores: Tensor) -> Tensor:
    """A smooth count of the relatives that rank above their query's first false hit."""
    surprises = hits.offsets + hits.counts @ scores.float()
    is_false = hits.shares == 0
    sharpness = 2
    weights = (sharpness * surprises[is_false].double()).exp()
    sums = torch.full((int(hits.queries.max()) + 1,), EVALUES[1] ** -sharpness, dtype=torch.float64)
    first_false = sums.index_add(0, hits.queries[is_false], weights).log() / sharpness
    return (hits.shares * (surprises - first_false[hits.queries]).sigmoid()).sum()


def fit(rounds: list[Hits], queries: int, first: Tensor, stiffness: float) -> Tensor:
    """`stiffness` weighs the squared distance from the first scores."""
    scales = torch.cat([torch.ones(len(LETTERS) ** 2), torch.tensor([1, 0.1])])
    change = torch.zeros_like(first, requires_grad=True)
    optimiser = torch.optim.LBFGS([change], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        scores = balanced(first + scales * change)
        found = torch.stack([share_found(hits, scores) for hits in rounds]).sum() / queries
        value = 100 * (stiffness * change.square().sum() - found)
        value.backward()
        return value

    optimiser.step(loss)
    return balanced(first + scales * change.detach())


def header_text(scores: Tensor) -> str:
    table, gaps = split(scores)
    return f"""#pragma once

// Written by scripts/learn_scores.py, in nats. docs/search.md credits the data.

namespace softsw::align::learned {{

inline constexpr double gap_open = {gaps[0]:.3f};
inline constexpr double gap_extend = {gaps[1]:.3f};

// clang-format off
inline constexpr const char* table = R"(
{table_text(table)}
)";
// clang-format on

}}  // namespace softsw::align::learned"""


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("fasta", type=Path, help="the labelled sequences")
    parser.add_argument("start", type=Path, help="a table to start from, in NCBI's format")
    parser.add_argument("--softsw", default="softsw", help="the command")
    parser.add_argument("--rounds", type=int, default=6, help="each takes its share of the queries")
    parser.add_argument("--stiffness", type=float, default=1e-3, help="the pull toward the start")
    arguments = parser.parse_args()

    records = read_records(arguments.softsw, arguments.fasta)
    queries = choose_queries(records)
    if len(queries) < arguments.rounds:
        sys.exit(f"{arguments.fasta}: only {len(queries)} records have a relative")
    first = balanced(torch.cat([read_table(arguments.start).flatten(), torch.tensor(FIRST_GAPS)]))
    scores = first
    rounds: list[Hits] = []
    for nth in range(arguments.rounds):
        rounds.append(
            find_hits(arguments.softsw, queries[nth :: arguments.rounds], records, scores)
        )
        # As if all queries were in, so that the first rounds take short steps.
        scores = fit(rounds, len(queries), first, arguments.stiffness)
        print(f"round {nth + 1}: gaps {scores[-2]:.2f}, {scores[-1]:.3f}", file=sys.stderr)
    print(header_text(scores))


if __name__ == "__main__":
    main()
