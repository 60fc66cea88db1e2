"""Recall: how many remarks from upstream's reviews ecreview makes too.

Each line of history/remarks.jsonl is a model-labelled pointer to a file and line in the commit that a reviewer saw.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.upstream import LONGEST, WorkTree, add_part_option, findings, records

NEAR = 3


def reproduces(finding, remark):
    """The right rule within three lines, or anywhere for a remark on the file. Of a long finding, the start counts."""
    last = min(finding["end_line"], finding["line"] + LONGEST)
    is_near = remark["scope"] == "file" or finding["line"] - NEAR <= remark["line"] <= last + NEAR
    return finding["rule"] in remark["rules"] and finding["path"] == remark["path"] and is_near


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", required=True, metavar="GIT_DIR")
    parser.add_argument("--remarks", choices=["remarks", "pr-6152"], default="remarks")
    add_part_option(parser)
    parser.add_argument("--rule", nargs="+", help="only the remarks that these rules should make")
    options = parser.parse_args()
    remarks = records(options.remarks, options.part)
    remarks = [remark for remark in remarks if not options.rule or set(options.rule) & set(remark["rules"])]
    missed = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        tree = WorkTree(options.upstream, Path(scratch, "tree"))
        for remark in remarks:
            tree.switch(remark["commit"])
            found = findings("--profile", "strict", remark["path"], cwd=tree.path)
            if not any(reproduces(finding, remark) for finding in found):
                missed[remark["category"]] += 1
                print("missed {category}: {commit:.10}:{path}:{line} (#{pr}: {ask})".format(**remark), flush=True)
    reproduced = len(remarks) - sum(missed.values())
    print("most missed:", ", ".join(f"{category} {count}" for category, count in missed.most_common(10)))
    print(f"{reproduced} of {len(remarks)} remarks reproduced ({reproduced / max(len(remarks), 1):.0%})")


if __name__ == "__main__":
    main()
