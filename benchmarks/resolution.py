"""Compare the easyconfigs that ecreview resolves with those that `eb --dry-run --robot` would build.

    python -m benchmarks.resolution [--files 200] [--alone 3] [--seed 0]

One dry run takes all the sampled files, as EasyBuild needs many seconds for each. Its printed list is compared with
the union of ecreview's closures, and the graph that it resolved gives each file's own closure. The first few files
also get a plain `eb --dry-run --robot` to themselves. Needs Lmod: set LMOD_CMD unless it is Debian's.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ecreview.knowledge.loading import load_knowledge
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, installed_easyconfigs
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from tests.support import LMOD

RELEASE = Path(installed_easyconfigs() or "")

# eb's own main, and then the direct dependencies of every file that it has parsed on the way.
_EB_WITH_GRAPH = """
import json, os, sys
from easybuild.framework.easyconfig.easyconfig import process_easyconfig, robot_find_easyconfig
from easybuild.main import main
from easybuild.tools.module_naming_scheme.utilities import det_full_ec_version

main(sys.argv[2:], testing=False)
graph, pending = {}, [argument for argument in sys.argv[2:] if argument.endswith(".eb")]
while pending:
    path = pending.pop()
    if os.path.basename(path) not in graph:
        needed = [one for one in process_easyconfig(path)[0]["dependencies"] if not one.get("external_module")]
        paths = [robot_find_easyconfig(one["name"], det_full_ec_version(one)) for one in needed]
        graph[os.path.basename(path)] = [os.path.basename(one) for one in paths]
        pending += paths
with open(sys.argv[1], "w") as stream:
    json.dump(graph, stream)
"""


class Comparison(NamedTuple):
    what: str
    ours: set[str]
    theirs: set[str]

    @property
    def agrees(self) -> bool:
        return self.ours == self.theirs


def sample(count: int, seed: int, pattern: str = "*.eb") -> list[Path]:
    return random.Random(seed).sample(sorted(RELEASE.glob(f"?/*/{pattern}")), count)


def our_closures(paths: Sequence[Path]) -> dict[str, set[str]]:
    cache = Cache.of_user()
    repository = Repository([Root(str(RELEASE))], load_knowledge(cache), Files(), cache, is_upstream=True)
    closures = {}
    for path in paths:
        entry = repository.entry(path.name)
        closures[path.name] = {one.file_name for one in [entry, *repository.closure(entry)]} if entry else set()
    return closures


def dry_run(command: Sequence[str], paths: Sequence[Path], scratch: str) -> set[str]:
    """The files that eb lists."""
    options = ["--dry-run", "--robot", f"--robot-paths={RELEASE}", f"--prefix={scratch}", f"--tmpdir={scratch}"]
    options += ["--allow-use-as-root-and-accept-consequences", "--ignore-index", "--ignore-osdeps"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("EASYBUILD_")}
    environment.update(LMOD_CMD=LMOD, MODULEPATH="", EB_PYTHON=sys.executable, COLUMNS="1000")  # or it wraps
    result = subprocess.run([*command, *options, *map(str, paths)], env=environment, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"eb failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return set(re.findall(r"^ \* \[.\] \S*?([^/\s]+\.eb) \(module", result.stdout, re.MULTILINE))


def reachable(graph: Mapping[str, Sequence[str]], top: str) -> set[str]:
    found, pending = set(), [top]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += graph[name]
    return found


def compare_together(paths: Sequence[Path]) -> list[Comparison]:
    """One comparison for each file, then one for the list that eb prints."""
    with tempfile.TemporaryDirectory() as scratch:
        graph_file = Path(scratch, "graph.json")
        listed = dry_run([sys.executable, "-c", _EB_WITH_GRAPH, str(graph_file)], paths, scratch)
        graph = json.loads(graph_file.read_text())
    ours = our_closures(paths)
    each = [Comparison(name, closure, reachable(graph, name)) for name, closure in ours.items()]
    return [*each, Comparison("the printed list", set().union(*ours.values()), listed)]


def compare_alone(path: Path) -> Comparison:
    with tempfile.TemporaryDirectory() as scratch:
        listed = dry_run([str(Path(sys.executable).with_name("eb"))], [path], scratch)
    return Comparison(f"{path.name} alone", our_closures([path])[path.name], listed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=200, help="how many released files to sample")
    parser.add_argument("--alone", type=int, default=3, help="how many of them get a dry run to themselves")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    paths = sample(arguments.files, arguments.seed)
    *each, union = compare_together(paths)
    print(f"{sum(one.agrees for one in each)} of {len(each)} closures agree with EasyBuild's")
    print(f"eb --dry-run lists {len(union.theirs)} files for them, ecreview {len(union.ours)}", flush=True)
    alone = [compare_alone(path) for path in paths[: arguments.alone]]
    print(f"{sum(one.agrees for one in alone)} of {len(alone)} dry runs of one file agree")
    differing = [one for one in [*each, union, *alone] if not one.agrees]
    for what, ours, theirs in differing:
        print(f"{what}: only ecreview has {sorted(ours - theirs)}, only eb has {sorted(theirs - ours)}")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
