"""What shows only in a whole process: starting, forking and ending."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
COUNT = "print(round(float(numpy.exp(softsw.score(numpy.zeros((3, 3)))))))"
CALL = "softsw.score(torch.zeros(3, 3))"
PRODUCT = "(torch.ones(500, 500) @ torch.ones(500, 500)).exp().sum()"
PROTEINS = """
import numpy, os, signal, softsw, sys, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
rng, letters = numpy.random.default_rng(0), numpy.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", "u1")
def proteins(count, length):
    return [rng.choice(letters, length).tobytes().decode() for _ in range(count)]
"""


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


def test_ctrl_c_saves_a_search_and_the_same_call_resumes_it(python, tmp_path):
    program = f"""{PROTEINS}
import contextlib, io, pathlib
class Log(io.StringIO):
    def write(self, text):
        if "% scored" in text and not self.tell():
            super().write(text)
            os.kill(os.getpid(), signal.SIGINT)
        return len(text)
queries, targets = proteins(20, 300), proteins(3000, 300)
options = dict(rank="score", top=5, score_only=True, threads=1)
folder = pathlib.Path({str(tmp_path / "saved")!r})
def search():
    return softsw.search(queries, targets, checkpoint=folder, checkpoint_every=1e9, progress=True,
                         progress_every=0, **options)
with contextlib.redirect_stderr(Log()), contextlib.suppress(KeyboardInterrupt):
    search()
    print("it was not stopped")
state = dict(line.split()[:2] for line in (folder / "softsw-state").open())
assert 0 < int(state["targets-done"]) < len(targets)
with contextlib.redirect_stderr(io.StringIO()) as log:
    assert search() == softsw.search(queries, targets, **options)
print("resuming" in log.getvalue(), folder.exists())
"""
    assert python("-W", "ignore", "-c", program) == "True False\n"


def test_ctrl_c_ends_a_script_in_the_middle_of_a_large_pair():
    program = f"""{PROTEINS}
pair = proteins(2, 1_000_000)
threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
softsw.align(*pair, score_only=True)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr.split()[-1]) == (-signal.SIGINT, b"KeyboardInterrupt")


def test_calls_forks_and_exits_while_another_thread_is_searching(python):
    program = f"""{PROTEINS}
import contextlib, time
def search_for_long():
    with contextlib.suppress(softsw.Error):
        softsw.search(proteins(100, 1000), proteins(10000, 1000), rank="score")
        print("it has ended")
threading.Thread(target=search_for_long, daemon=True).start()
time.sleep(2)
{COUNT}
sys.stdout.flush()
if os.fork() == 0:
    print(softsw.search("WWWWCCCC", "WWWWAACCCC", backend="openmp")[0].query_start)
    sys.exit()
assert os.wait()[1] == 0
"""
    assert python("-W", "ignore", "-c", program) == "72\n1\n"


def test_the_first_call_sizes_the_pool_of_threads(python):
    program = """
import softsw, sys, warnings
sys.stderr = sys.stdout
warnings.showwarning = lambda message, *_: print(message)
for threads in 3, 1, 2:
    softsw.search("WWWWCCCC", "WWWWAACCCC", threads=threads, progress=True)
"""
    said = python("-c", program)
    assert re.findall(r"on (\d) thread|threads is (\d)", said) == [
        ("3", ""),
        ("1", ""),
        ("", "2"),
        ("3", ""),
    ]


def test_the_manuals_examples_run(python):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    assert len(blocks) >= 4
    python("-c", "\n".join(blocks))


def test_training_raises_the_held_out_accuracy(python):
    first, *_, last = python(DOCS / "train_encoder.py", "--steps", "15").splitlines()
    assert float(last.split()[-1]) > float(first.split()[-1]) + 0.2
