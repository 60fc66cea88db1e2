"""What the screen in front of pycodestyle and ruff saves: the CPU time of whole runs with it and without it."""

import os
import random
import statistics
import subprocess
import sys

from benchmarks.noise import NEWEST_GENERATION
from tests.support import RELEASE, released_easyconfigs

WITH = "import sys; from ecreview.cli.main import main; sys.exit(main())"
WITHOUT = f"""
from ecreview.syntax.span import Span
from ecreview.syntax.style.screening import Doubts, Screen
Screen.doubts = lambda self, text: Doubts([Span(0, len(text))], True)
{WITH}
"""


def cpu_seconds(program, paths):
    """User and system time, that of workers and of ruff included. Other load on the machine hardly changes it."""
    process = subprocess.Popen([sys.executable, "-c", program, "check", *paths], cwd=RELEASE, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise RuntimeError("ecreview failed")
    return usage.ru_utime + usage.ru_stime


def main():
    paths = [str(path.relative_to(RELEASE)) for path in released_easyconfigs()]
    newest = list(filter(NEWEST_GENERATION.search, paths))
    print("| Files | With the screen | Without |\n|---|---|---|")
    # Each round has other files. From 500 on, a second run would come from the cache of results.
    for population, count, rounds in ((newest, 5, 21), (paths, 300, 5)):
        seconds = []
        for seed in range(rounds):
            files = random.Random(seed).sample(population, count)
            cpu_seconds(WITH, files)  # fills the caches
            seconds.append([cpu_seconds(program, files) for program in (WITH, WITHOUT)])
        print(f"| {count} |", *(f"{statistics.median(column):.3f} s |" for column in zip(*seconds)), flush=True)


if __name__ == "__main__":
    main()
