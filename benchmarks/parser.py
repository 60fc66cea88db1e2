"""Compare `ecreview show` with EasyBuild's own parser on every released easyconfig."""

import json
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.oracle import differences
from tests.support import ECREVIEW, released_easyconfigs

HOST = re.compile(r"\b(HOME|OS_NAME|OS_TYPE|OS_VERSION|SYS_PYTHON_VERSION)\b")


def compare(paths):
    """The files that differ, with the names that do; and the files whose unknown values come from the host."""
    differing, on_host = {}, []
    for start in range(0, len(paths), 1000):
        output = subprocess.run([ECREVIEW, "show", *paths[start : start + 1000]], stdout=subprocess.PIPE, check=True)
        for shown in map(json.loads, output.stdout.splitlines()):
            text = Path(shown["path"]).read_text(encoding="utf-8")
            names = differences(text, shown["parameters"])
            if names and HOST.search(text) and all("$unknown" in str(shown["parameters"].get(name)) for name in names):
                on_host.append(shown["path"])
            elif names:
                differing[shown["path"]] = names
    return differing, on_host


def main():
    paths = released_easyconfigs()
    differing, on_host = compare(paths)
    for path, names in differing.items():
        print(f"{Path(path).name}: {', '.join(names)}")
    equal = len(paths) - len(differing) - len(on_host)
    print(f"{equal} of {len(paths)} files equal, {len(on_host)} read the host, {len(differing)} differ")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
