"""Gives clang-tidy one file for each target, since it spends most of its time on headers.

It rewrites the compile commands in a build folder, and prints the files that they now name.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

build = Path(sys.argv[1]).resolve()
database = build / "compile_commands.json"
targets = defaultdict(list)
for entry in json.loads(database.read_text()):
    [target] = re.findall(r" -o \S*CMakeFiles/([^/]+)\.dir/", entry["command"])
    if target.startswith("softsw") and not target.endswith("_avx512"):
        targets[target].append(entry)

unified = []
for target, entries in targets.items():
    # By this name, the static analyzer knows to look into the files that it includes.
    folder = build / "tests" if target.endswith("_tests") else build
    path = folder / f"UnifiedSource-{target}.cpp"
    path.write_text("".join(f'#include "{each["file"]}"  // NOLINT\n' for each in entries))
    first = entries[0]
    # Clang lacks these flags.
    lacking = r" -(fstack-reuse=none|fno-tree-ter|m(move|store)-max=512|Wno-(maybe-\w+|restrict))"
    command = re.sub(lacking, "", first["command"])
    unified.append(
        first | {"command": command.replace(first["file"], str(path)), "file": str(path)}
    )
    print(path)
database.write_text(json.dumps(unified))
