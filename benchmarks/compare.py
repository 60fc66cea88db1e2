"""Which findings the work tree adds or removes, against another revision of ecreview, over the released files."""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from unittest import mock

from benchmarks.upstream import findings
from tests.support import PROJECT, RELEASE


def findings_of(source, folder):
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join([str(source), os.path.join(source, "checks")])):
        found = findings("--profile", "strict", cwd=folder)
    return {(one["rule"], one["path"], one["line"], one["severity"], one["message"]) for one in found}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", default="HEAD")
    parser.add_argument("--folder", default=RELEASE, help="other files to compare on, such as a site's")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", options.revision, "ecreview", "checks"], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        before = findings_of(old, options.folder)
    after = findings_of(PROJECT, options.folder)
    for finding in sorted(before ^ after):
        rule, path, line, severity, message = finding
        print(f"{'+' if finding in after else '-'} {path}:{line}: {severity}[{rule}] {message}")
    added, removed = (Counter(finding[0] for finding in side) for side in (after - before, before - after))
    for rule in sorted(added | removed):
        print(f"{rule}: +{added[rule]} -{removed[rule]}")
    print(f"{len(after - before)} findings added, {len(before - after)} removed, {len(before & after)} unchanged")


if __name__ == "__main__":
    main()
