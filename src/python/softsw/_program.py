"""Runs the `softsw` command, and turns its messages into Python's errors and warnings."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from softsw._core import Error
from softsw._warnings import warn

PACKAGE = Path(__file__).parent
# Under mpirun or srun, each Python process has a search of its own.
LAUNCHER_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "SLURM_STEP_NUM_TASKS")
REFUSED, MISUSED = 1, 2


def _is_script(path: str) -> bool:
    with Path(path).open("rb") as file:
        return b"softsw._program" in file.read(4096)


def find_program() -> str:
    """The package's own, or else one on PATH that is not pip's script for `main`."""
    folders = [str(PACKAGE / "bin"), *os.get_exec_path()]
    candidates = (shutil.which("softsw", path=each) for each in folders)
    found = next((each for each in candidates if each and not _is_script(each)), None)
    if found is None:
        raise RuntimeError(
            "this needs the softsw command, which is neither in the package nor on PATH. Install "
            "CLI11, zlib and libarchive (on Debian: libcli11-dev zlib1g-dev libarchive-dev), and "
            "then install softsw again"
        )
    return found


def main() -> str:
    """The `softsw` that pip installs. It becomes the command, or returns why it cannot."""
    try:
        program = find_program()
    except RuntimeError as error:
        return f"softsw: {error}"
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["softsw", *sys.argv[1:]])


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="softsw-") as folder:
        yield Path(folder)


def flags_of(options: Mapping[str, object]) -> list[str]:
    """None and False leave the command's default."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, (list, tuple, set, frozenset)):
            value = ",".join(sorted(map(str, value))) or None
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if value is True:
            flags.append(f"{flag}=true")
        elif value == "":
            raise Error(f"{name} is an empty string. For its default, leave it out")
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def _in_pythons_terms(line: str, folder: Path) -> str:
    """The scratch files are named as the arguments that they hold."""
    line = line.strip().removeprefix("softsw: ").replace(f"{folder}{os.sep}", "")
    return re.sub(r"(?<!\S)--([a-z][a-z-]*)", lambda flag: flag[1].replace("-", "_"), line)


def run(arguments: Sequence[str | Path], folder: Path, progress: bool = False) -> Path:
    """Returns a file in the scratch `folder`, which holds what the command printed."""
    output = folder / "output"
    environment = {k: v for k, v in os.environ.items() if k not in LAUNCHER_VARIABLES}
    cautions, others = [], []
    with (
        output.open("wb") as printed,
        subprocess.Popen(
            [find_program(), *arguments],
            stdout=printed,
            stderr=subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        assert process.stderr is not None
        try:
            for line in process.stderr:
                text = _in_pythons_terms(line, folder)
                if text.startswith("warning: ") or "more hits than were kept" in text:
                    cautions.append(text.removeprefix("warning: "))
                elif progress and re.match(r"[\d.]+% scored|\d+ hits?\. ", text):
                    print(line, end="", file=sys.stderr)
                elif not line.startswith("Run with --help"):
                    others.append(text)
        except BaseException:
            process.kill()
            raise
    last = others[-1] if others else "it gave no message"
    if process.returncode in (REFUSED, MISUSED):
        raise Error(last)
    if process.returncode != 0:
        raise RuntimeError(f"the softsw command ended with status {process.returncode}: {last}")
    for caution in cautions:
        warn(caution)
    return output
