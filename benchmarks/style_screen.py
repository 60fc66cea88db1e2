"""What the screen in front of pycodestyle and ruff saves: the CPU time of whole runs with it and without it."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.noise import NEWEST_GENERATION
from tests.support import RELEASE, released_easyconfigs

WITH = "import sys; from ecreview.cli.main import main; sys.exit(main())"
WITHOUT = f"""
from ecreview.syntax.span import Span
from ecreview.syntax.style.screening import Doubts, Screen
Screen.doubts = lambda self, text: Doubts([Span(0, len(text))], True)
{WITH}
"""


def cpu_seconds(program, paths, cache):
    """User and system time, that of workers and of ruff included. Other load on the machine hardly changes it."""
    for results in Path(cache).glob("results-*"):  # or no rule would run
        results.unlink()
    command, environment = [sys.executable, "-c", program, "check", *paths], {**os.environ, "ECREVIEW_CACHE_DIR": cache}
    process = subprocess.Popen(command, cwd=RELEASE, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise RuntimeError("ecreview failed")
    return usage.ru_utime + usage.ru_stime


def main(cache):
    paths = [str(path.relative_to(RELEASE)) for path in released_easyconfigs()]
    newest = list(filter(NEWEST_GENERATION.search, paths))
    print("| Files | With the screen | Without |\n|---|---|---|")
    for population, count, rounds in ((newest, 5, 21), (paths, 300, 5)):
        seconds = []
        for seed in range(rounds):
            files = random.Random(seed).sample(population, count)
            cpu_seconds(WITH, files, cache)  # fills the caches
            seconds.append([cpu_seconds(program, files, cache) for program in (WITH, WITHOUT)])
        print(f"| {count} |", *(f"{statistics.median(column):.3f} s |" for column in zip(*seconds)), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
