import os
import subprocess
import sys
from pathlib import Path

import pytest

from ecreview.api import Easyconfig, SourceFile
from ecreview.repository.trees import installed_easyconfigs
from ecreview.syntax.parsing import ParsedFile
from ecreview.testing.snippets import DEMO as DEMO
from ecreview.testing.snippets import completed as completed

PROJECT = Path(__file__).parent.parent
FIXTURES = PROJECT / "fixtures"
ECREVIEW = str(Path(sys.executable).with_name("ecreview"))
RELEASE = Path(installed_easyconfigs())
LARGE_RUN = 110
"""With this many files, a run has workers and stores its results."""
LMOD = os.environ.get("LMOD_CMD", "/usr/share/lmod/lmod/libexec/lmod")
NEEDS_LMOD = pytest.mark.skipif(not os.path.exists(LMOD), reason="eb needs Lmod: install it, or set LMOD_CMD")


def easyconfig_of(snippet, knowledge):
    return Easyconfig(ParsedFile(SourceFile(f"/{DEMO}", completed(snippet).encode())), knowledge)


def against_instances(folder, texts, *arguments):
    """Where the model differs from real easyblocks on these files. EasyBuild's state needs a process of its own."""
    paths = [folder / f"{number}.eb" for number in range(len(texts))]
    for path, text in zip(paths, sorted(texts)):
        path.write_text(text)
    command = [sys.executable, "-m", "benchmarks.instances", *map(str, [*arguments, *paths])]
    result = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    is_complete = not paths or f" {len(paths)} files" in result.stdout
    return "" if result.returncode == 0 and is_complete else result.stdout + result.stderr


def released_easyconfigs():
    return sorted(RELEASE.glob("?/*/*.eb"))


def eb_command(*arguments):
    """The real `eb`, and the environment that it needs."""
    as_root = ["--allow-use-as-root-and-accept-consequences"] if os.geteuid() == 0 else []
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "LMOD_CMD": LMOD, "EB_PYTHON": sys.executable, "PATH": path}
    return [str(Path(sys.executable).with_name("eb")), *as_root, *map(str, arguments)], environment
