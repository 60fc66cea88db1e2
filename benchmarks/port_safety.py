"""What `port` must never do, over the installed release.

`same` ports each file to its own toolchain by the command, which must change no byte. `moved` ports each to a later
generation and a made-up version, in memory: the result must parse, ask for what was chosen, and keep no checksum of the
old version's source. Comments that go are counted, and listed with -v.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.oracle import parsed_by_easybuild
from ecreview.cli.find import repository_here
from ecreview.porting.destination import destination_named
from ecreview.porting.draft import CannotPort
from ecreview.porting.job import Job
from ecreview.porting.orders import order_for, read_original
from ecreview.porting.tracing import whole_version
from ecreview.storage.cache import Cache
from ecreview.syntax.source import SourceFile
from tests.support import ECREVIEW, released_easyconfigs

BATCH = 60


def copied(batch):
    """The files that do not come out as they went in."""
    toolchain, paths = batch
    with tempfile.TemporaryDirectory() as folder:
        command = [ECREVIEW, "port", *paths, "--to", toolchain, "--output-dir", "out", "--profile", "site"]
        errors = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
        copies = {path: Path(folder, "out", path.name) for path in paths}
        differing = [
            path for path, copy in copies.items() if not copy.exists() or copy.read_bytes() != path.read_bytes()
        ]
        return [f"{path.name} {errors.strip()}" for path in differing]


def same(repository, paths):
    groups = defaultdict(list)
    for path in paths:
        groups[str(repository.entry(path.name).toolchain)].append(path)
    batches = [(name, own[at : at + BATCH]) for name, own in groups.items() for at in range(0, len(own), BATCH)]
    with ThreadPoolExecutor(2) as pool:
        faults = [one for found in pool.map(copied, batches) for one in found]
    print(*faults, f"{len(paths) - len(faults)} of {len(paths)} files come out byte for byte", sep="\n")
    return faults


def ported(repository, path, destination):
    original = read_original(SourceFile(str(path), path.read_bytes()), repository)
    version = re.sub(r"\d+(?=\D*$)", lambda number: str(int(number[0]) + 77), original.version)
    job = Job(order_for(repository, original, destination, version), repository)
    selection = job.settle()
    job.finish(str(path.with_name(job.write_dependencies(selection))))
    return job.draft, selection


def faults_in(draft, selection):
    old, new = draft.original, draft.easyconfig
    try:
        values = parsed_by_easybuild(new.source.text)
    except Exception as error:
        yield f"EasyBuild cannot parse it: {error}"
        return
    listed = {one.requirement for each in (new, *new._variants()) for one in each.all_dependencies}
    if unmet := [
        str(pick.option.requirement)
        for pick in selection.picks
        if pick.option and pick.option.requirement not in listed
    ]:
        yield f"it does not ask for {unmet}"
    if old.version != new.version:
        pairs = zip([old, *old.components, *old.extensions], [new, *new.components, *new.extensions])
        sources = [
            one for was, now in pairs if was.name == now.name and was.version != now.version for one in was.sources
        ]
        named = [
            one for one in sources if one.checksum and re.search(whole_version(old.version), one.remote_name or "")
        ]
        digests = [digest.text for one in named for digest in one.checksum.digests if digest.text]
        if any(digest in str(values) for digest in digests):
            yield "a checksum of the old version is left"


def moved(repository, paths, generation, is_verbose):
    destination, counts, faults = destination_named(repository, generation), Counter(), []
    for path in paths:
        try:
            draft, selection = ported(repository, path, destination)
        except CannotPort as refusal:
            counts["refused: " + re.sub(r"^\S+ |`.*`|\d\S*|has no \S+", "", str(refusal))[:60]] += 1
            print(refusal) if is_verbose and "has no" not in str(refusal) else None
            continue
        counts["ported"] += 1
        faults += [f"{path.name}: {one}" for one in faults_in(draft, selection)]
        before, after = (
            Counter(one.text for one in each.source.comments) for each in (draft.original, draft.easyconfig)
        )
        if lost := [one for one in before - after if draft.original.version not in one]:
            counts["lose a comment"] += 1
            print(path.name, lost) if is_verbose else None
    print(*faults, *(f"{count:6} {name}" for name, count in counts.most_common()), f"{len(faults):6} faults", sep="\n")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["same", "moved"])
    parser.add_argument("--to", default="2025b", metavar="GENERATION")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth file")
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    paths = released_easyconfigs()[:: options.every]
    with tempfile.TemporaryDirectory() as empty, pytest.MonkeyPatch.context() as patch:
        patch.chdir(empty)
        repository = repository_here(Cache.of_user(), None, None)
        if options.mode == "same":
            faults = same(repository, paths)
        else:
            faults = moved(repository, paths, options.to, options.verbose)
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
