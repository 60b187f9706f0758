"""Where the compiled `softsw` command is."""

import os
import shutil
from pathlib import Path

PACKAGE = Path(__file__).parent


def _is_script(path: str) -> bool:
    with Path(path).open("rb") as file:
        return b"from softsw." in file.read(4096)


def find_program() -> str:
    """The package's own, or else one on PATH that is not pip's script."""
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
