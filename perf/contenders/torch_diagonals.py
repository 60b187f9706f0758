"""PyTorch, one anti-diagonal at a time: pair by pair, with the batch innermost, or as a graph."""

from collections.abc import Callable

import numpy as np
import torch

from contenders import GAP, NOTHING, TEMPERATURE, Contender, Scores, Workload


def score_batch(
    scores: torch.Tensor,
    lengths: torch.Tensor,
    gap: float = GAP / TEMPERATURE,
    temperature: float = TEMPERATURE,
    nothing: float = NOTHING,
) -> torch.Tensor:
    """scores is n x m x pairs. The constants are arguments since TorchScript reads no globals."""
    n, m, pairs = scores.shape
    i = torch.arange(n, device=scores.device)
    j = torch.arange(n + m - 1, device=scores.device)[:, None] - i
    rotated = scores[i, j.clamp(0, m - 1)] / temperature
    # table[d + 2, i + 1] is the cell (i, d - i).
    table = torch.full((n + m + 1, n + 1, pairs), nothing, device=scores.device)
    for d in range(n + m - 1):
        first, end = max(0, d - m + 1), min(n, d + 1)
        match = rotated[d, first:end]
        by_match = torch.logaddexp(table[d, first:end] + match, match)
        by_gap = torch.logaddexp(table[d + 1, first:end], table[d + 1, first + 1 : end + 1]) + gap
        table[d + 2, first + 1 : end + 1] = torch.logaddexp(by_match, by_gap)
    # Padding lies below and to the right, so it has reached no cell that counts.
    inside = (i[:, None] < lengths[:, 0]) & (j[:, :, None] < lengths[:, 1])
    return temperature * torch.logsumexp(table[2:, 1:].masked_fill(~inside, nothing), dim=[0, 1])


def to_numpy(scores: torch.Tensor) -> Scores:
    return np.asarray(scores.cpu().numpy())


def batch_innermost(workload: Workload, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    scores = torch.tensor(workload.scores, device=device).permute(1, 2, 0).contiguous()
    return scores, torch.tensor(workload.lengths, device=device)


def jitted(workload: Workload, device: str) -> Callable[[], torch.Tensor]:
    scores, lengths = batch_innermost(workload, device)
    script = torch.jit.script(score_batch)
    return lambda: script(scores, lengths)


def prepare_pair_by_pair(workload: Workload, device: str) -> Contender:
    scores, lengths = batch_innermost(workload, device)
    pairs = [
        (scores[:n, :m, k : k + 1].contiguous(), lengths[k : k + 1])
        for k, (n, m) in enumerate(workload.lengths)
    ]
    return lambda: to_numpy(torch.cat([score_batch(*pair) for pair in pairs]))


def prepare_jit(workload: Workload, device: str) -> Contender:
    call = jitted(workload, device)
    return lambda: to_numpy(call())


def prepare_cuda_graph(workload: Workload, device: str) -> Contender:
    call = jitted(workload, device)
    # The JIT profiles and fuses in its first calls, which must be on a side stream.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            call()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = call()

    def replay(keeps_inputs_alive: object = call) -> Scores:
        graph.replay()
        return to_numpy(result)

    return replay
