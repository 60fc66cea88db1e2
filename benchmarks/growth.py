"""Time is linear below the limits: `--profile strict --fix` on files that repeat one thing very often."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

from tests.support import DEMO, ECREVIEW, completed


def each(pattern, count, separator="\n"):
    return separator.join(pattern.replace("@", str(number)) for number in range(count))


SHAPES = {
    "`.so` names on one line": (
        8000,
        lambda n: "sanity_check_paths = {'files': [" + each("'lib/l@.so'", n, ", ") + "], 'dirs': []}\n",
    ),
    "Unprefixed helpers that one list reads": (
        1500,
        lambda n: each("part@ = '--with-@'", n) + "\nconfigopts = ' '.join([\n" + each("    part@,", n) + "\n])\n",
    ),
    "The same, read on one line": (
        1500,
        lambda n: each("part@ = '--with-@'", n) + "\nconfigopts = ' '.join([" + each("part@", n, ", ") + "])\n",
    ),
    "Unused helpers": (9000, lambda n: each("local_v@ = @", n) + "\n"),
    "Unused helpers with comments": (9000, lambda n: each("local_v@ = @  # why", n) + "\n"),
    "Helpers that are read once": (
        1500,
        lambda n: each("local_v@ = 'x@'", n) + "\npostinstallcmds = [\n" + each("    local_v@,", n) + "\n]\n",
    ),
    "Duplicate dependencies": (1500, lambda n: "dependencies = [\n" + each("    ('zlib', '1.3.1'),", n) + "\n]\n"),
    "The same, on one line": (1500, lambda n: "dependencies = [" + each("('zlib', '1.3.1')", n, ", ") + "]\n"),
    "Assignments to one name": (3000, lambda n: each("maxparallel = 1", n) + "\n"),
    "Equal keys": (3000, lambda n: "modextravars = {\n" + each("    'A': 'b',", n) + "\n}\n"),
    "Extensions that repeat a default": (
        3000,
        lambda n: (
            "easyblock = 'PythonBundle'\nexts_list = [\n"
            + each("    ('e@', '1.0', {\n        'use_pip': True,\n    }),", n)
            + "\n]\n"
        ),
    ),
    "Missing spaces": (8000, lambda n: "postinstallcmds = [\n" + each("    'a@','b','c','d','e',", n // 4) + "\n]\n"),
    "Fixes that a suppression forbids": (
        1500,
        lambda n: (
            each(
                "local_v@ = 'a' # ecreview: ignore[code-style]\nlocal_w@ = 'a'  # ecreview: ignore[code-style]", n // 2
            )
            + "\n"
        ),
    ),
    "Fixes that cannot be proved": (
        1500,
        lambda n: "postinstallcmds = [\n" + each("    HOME + '/lib@-1.0.so',", n) + "\n]\n",
    ),
}


def seconds_for(snippet):
    """Of the processor, with ruff's."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, DEMO).write_text(completed(snippet))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [ECREVIEW, "check", "--profile", "strict", "--fix", "--format", "concise"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode not in (0, 1) or "limit-exceeded" in result.stdout:
        raise RuntimeError(result.stderr + result.stdout[:500])
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only the cases with this in their name")
    options = parser.parse_args()
    seconds_for("")  # which fills the cache
    print("| Case | Count | A quarter as many | That many | Ratio |\n|---|---|---|---|---|")
    for name, (count, shape) in SHAPES.items():
        if options.word in name:
            quarter, whole = seconds_for(shape(count // 4)), seconds_for(shape(count))
            print(f"| {name} | {count:,} | {quarter:.1f} s | {whole:.1f} s | {whole / quarter:.1f} |", flush=True)


if __name__ == "__main__":
    main()
