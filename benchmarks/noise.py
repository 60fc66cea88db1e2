"""Noise: what ecreview says about files that upstream has merged. With --sample, findings to read."""

import argparse
import random
import re
from collections import defaultdict

from benchmarks.upstream import findings
from tests.support import RELEASE, released_easyconfigs

NEWEST_GENERATION = re.compile(r"-2026\.1|GCC-15\.2\.0|GCCcore-15\.2\.0")


def summary(label, found, paths):
    def share(*severities):
        count = len({one["path"] for one in found if one["path"] in paths and one["severity"] in severities})
        return f"{count} ({count / len(paths):.1%})"

    hints = sum(one["path"] in paths and one["severity"] == "hint" for one in found)
    return (
        f"{label}: {len(paths)} files, {share('error')} with an error, {share('error', 'warning')} with an error or "
        f"a warning, {hints / len(paths):.2f} hints a file"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", metavar="RULE", help="print 20 random findings of this rule")
    options = parser.parse_args()
    found = findings("--profile", "strict", cwd=RELEASE)
    by_rule = defaultdict(list)
    for one in found:
        by_rule[one["rule"]].append(one)
    if options.sample:
        for one in random.Random(1).sample(by_rule[options.sample], min(20, len(by_rule[options.sample]))):
            line = (RELEASE / one["path"]).read_text(errors="replace").split("\n")[one["line"] - 1]
            print("{path}:{line}: {message}".format(**one), line, sep="\n")
        return
    paths = {str(path.relative_to(RELEASE)) for path in released_easyconfigs()}
    newest = set(filter(NEWEST_GENERATION.search, paths))
    for rule, own in sorted(by_rule.items()):
        files = {one["path"] for one in own}
        print(f"{rule:34} {len(own):6} findings in {len(files):5} files, {len(files & newest):4} of 2026.1")
    print(summary("release", found, paths), summary("generation 2026.1", found, newest), sep="\n")


if __name__ == "__main__":
    main()
