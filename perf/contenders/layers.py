"""softsw itself, through its layers for PyTorch and JAX. Each call makes its output anew."""

from typing import Any

import jax
import numpy as np
import softsw.jax
import softsw.torch
import torch

from contenders import GAP, GAP_EXTEND, GAP_OPEN, TEMPERATURE, Contender, Workload


def keywords(name: str, precision: str) -> dict[str, Any]:
    affine = {"gap_open": GAP_OPEN, "gap_extend": GAP_EXTEND}
    gaps = affine if name.endswith("affine") else {"gap": GAP}
    return {"temperature": TEMPERATURE, "precision": precision, **gaps}


def prepare_torch(
    workload: Workload, device: str, name: str = "score/linear", precision: str = "exact"
) -> Contender:
    function = getattr(softsw.torch, name.split("/")[0])
    scores, lengths = torch.tensor(workload.scores, device=device), torch.tensor(workload.lengths)
    return lambda: function(scores, lengths, **keywords(name, precision)).cpu().numpy()


def prepare_jax(
    workload: Workload, device: str, name: str = "score/linear", precision: str = "exact"
) -> Contender:
    function = getattr(softsw.jax, name.split("/")[0])
    scores, lengths = jax.device_put((workload.scores, workload.lengths), jax.devices(device)[0])
    compiled = jax.jit(lambda *arrays: function(*arrays, **keywords(name, precision)))
    return lambda: np.asarray(compiled(scores, lengths))
