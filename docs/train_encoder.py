"""Trains a small convolutional encoder to align fibronectin III domains, by maximum likelihood.

The family is Pfam's fn3, from Debian's hmmer-examples. Accuracy is the share of its curated matches
that are found, in pairs of sequences that training never saw.
"""

import argparse
import itertools
import random
from pathlib import Path

import softsw.torch
import torch
from torch import Tensor, nn

LETTERS = "ACDEFGHIKLMNPQRSTVWY"


class Family:
    """Each sequence's letters, and the column of the curated alignment that each one is in."""

    def __init__(self, stockholm: Path) -> None:
        rows: dict[str, str] = {}
        for line in stockholm.read_text().splitlines():
            if line.strip() and not line.startswith(("#", "//")):
                name, part = line.split()
                rows[name] = rows.get(name, "") + part.upper()
        columns = [[c for c, letter in enumerate(row) if letter.isalpha()] for row in rows.values()]
        letters = [[LETTERS.find(a) + 1 for a in row if a.isalpha()] for row in rows.values()]
        self.lengths = torch.tensor([len(each) for each in letters])
        self.letters = nn.utils.rnn.pad_sequence([torch.tensor(each) for each in letters], True)
        self.columns = nn.utils.rnn.pad_sequence([torch.tensor(each) for each in columns], True, -1)

    def matches(self, pairs: Tensor) -> Tensor:
        """For each letter of the query, the target's letter in the same column, or -1."""
        query, target = self.columns[pairs].unbind(1)
        is_same = (query[:, :, None] == target[:, None, :]) & (query[:, :, None] >= 0)
        return torch.where(is_same.any(2), is_same.byte().argmax(2), -1)


class Aligner(nn.Module):
    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(LETTERS) + 1, 24, padding_idx=0)
        self.encoder = nn.Sequential(
            nn.Dropout(0.2),
            nn.Conv1d(24, width, 9, padding=4),
            nn.GELU(),
            nn.Dropout(0.2),
            nn.Conv1d(width, width, 3, padding=1),
        )
        self.alignment = softsw.torch.SmithWaterman(
            gap_open=-3.0, gap_extend=-0.5, preset="dedal", negative_gaps=True
        )

    def forward(self, family: Family, pairs: Tensor) -> softsw.Embeddings:
        vectors = self.encoder(self.embedding(family.letters).mT).mT / 3
        return softsw.Embeddings(*vectors[pairs].unbind(1))


@torch.no_grad()
def accuracy(model: Aligner, family: Family, pairs: Tensor) -> float:
    source, matches = model.eval()(family, pairs), family.matches(pairs).numpy()
    decoded = model.alignment.decode(source, family.lengths[pairs], decoder="accurate")
    found = sum(
        (true[each.pairs[:, 0]] == each.pairs[:, 1]).sum()
        for each, true in zip(decoded, matches, strict=True)
    )
    return float(found / (matches >= 0).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--family", type=Path, default=Path("/usr/share/doc/hmmer/examples/tutorial/fn3.sto")
    )
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    torch.manual_seed(0)
    rng = random.Random(0)

    family = Family(options.family)
    order = rng.sample(range(len(family.lengths)), len(family.lengths))
    held_out = torch.tensor(list(itertools.combinations(order[:20], 2)))
    training = list(itertools.combinations(order[20:], 2))

    model = Aligner()
    optimiser = torch.optim.AdamW(model.parameters(), lr=3e-3)
    print(f"held-out accuracy before: {accuracy(model, family, held_out):.3f}", flush=True)
    for _ in range(options.steps):
        pairs = torch.tensor(rng.sample(training, 48))
        source = model.train()(family, pairs)
        log_prob = model.alignment.log_prob(source, family.matches(pairs), family.lengths[pairs])
        optimiser.zero_grad()
        torch.autograd.backward(-log_prob.mean())
        optimiser.step()
    print(f"held-out accuracy after:  {accuracy(model, family, held_out):.3f}")


if __name__ == "__main__":
    main()
