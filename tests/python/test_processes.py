"""What shows only in a whole process: starting, forking and ending."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
COUNT = "print(round(float(numpy.exp(softsw.score(numpy.zeros((3, 3)))))))"
CALL = "softsw.score(torch.zeros(3, 3))"
PRODUCT = "(torch.ones(500, 500) @ torch.ones(500, 500)).exp().sum()"


@pytest.mark.parametrize("imports", ["softsw, torch, jax", "torch, jax, softsw"])
def test_runs_beside_the_frameworks_in_either_order(python, imports):
    assert (
        python("-c", f"import numpy, {imports}; {PRODUCT}; {COUNT}; {PRODUCT}; {COUNT}")
        == "72\n72\n"
    )


def test_imports_no_framework_itself(python):
    program = f"import numpy, softsw, sys; {COUNT}; print({{'torch', 'jax'}} & set(sys.modules))"
    assert python("-c", program) == "72\nset()\n"


@pytest.mark.parametrize(("before", "method"), [("pass", "fork"), (CALL, "fork"), (CALL, "spawn")])
def test_serves_a_data_loaders_workers(python, before, method):
    program = f"""
import softsw.torch, torch
{PRODUCT}
{before}
loader = torch.utils.data.DataLoader(
    torch.zeros(8, 3, 3), batch_size=None, num_workers=2, collate_fn=softsw.torch.score,
    multiprocessing_context="{method}")
print([round(float(each.exp())) for each in loader])
"""
    assert python("-W", "ignore", "-c", program) == f"{[72] * 8}\n"


def test_forks_and_exits_while_another_thread_is_calling(python):
    program = f"""
import numpy, os, softsw, sys, threading
def keep_calling():
    try:
        while True:
            softsw.posterior(numpy.zeros((8, 99, 99)))
    except softsw.Error:
        pass
threading.Thread(target=keep_calling, daemon=True).start()
for _ in range(10):
    if os.fork() == 0:
        {COUNT}
        sys.exit()
    assert os.wait()[1] == 0
"""
    assert python("-W", "ignore", "-c", program) == "72\n" * 10


def test_the_manuals_examples_run(python):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    assert len(blocks) >= 4
    python("-c", "\n".join(blocks))


def test_training_raises_the_held_out_accuracy(python):
    first, *_, last = python(DOCS / "train_encoder.py", "--steps", "15").splitlines()
    assert float(last.split()[-1]) > float(first.split()[-1]) + 0.2
