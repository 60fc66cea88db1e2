"""Round trips: what ecreview says of a pull request's first commit, against what changed before its merge.

Each line of history/trips.jsonl names a merged pull request, its first and last commit, and the easyconfigs that it
adds. There are no labels: the history decides.
"""

import argparse
import difflib
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.upstream import LONGEST, WorkTree, add_part_option, findings, records
from tests.support import ECREVIEW


def effective_values(tree, paths):
    shown = subprocess.run([ECREVIEW, "show", *paths], cwd=tree.path, capture_output=True, text=True).stdout
    files = [json.loads(line)["parameters"] for line in shown.splitlines()]
    return [{name: one[name] for name in one if not name.startswith(("local_", "_"))} for one in files]


def state_of(tree, paths):
    """The files' texts and findings, as the tree has them now."""
    texts = {path: (tree.path / path).read_bytes().decode(errors="replace") for path in paths}
    return {"texts": texts, "findings": findings("--profile", "strict", *paths, cwd=tree.path)}


def travel(tree, trip):
    """All that is measured of one pull request. `mended` is None if no value changed."""
    paths = trip["paths"]
    tree.switch(trip["merged"])
    merged = state_of(tree, paths)
    result = {"pr": trip["pr"], "first": merged, "merged": merged, "mended": None}
    if not trip["changed"]:
        return result
    wanted = effective_values(tree, paths)
    tree.switch(trip["first"])
    result["first"] = state_of(tree, paths)
    if effective_values(tree, paths) != wanted:
        findings("--fix", "--unsafe-fixes", *paths, cwd=tree.path)
        fixed = effective_values(tree, paths)
        result["mended"] = fixed == wanted
        result["unmended"] = [
            {name: [one.get(name), other.get(name)] for name in {*one, *other} if one.get(name) != other.get(name)}
            for one, other in zip(fixed, wanted)
        ]
        for path in paths:
            (tree.path / path).unlink()
    return result


def places(result):
    """Each run of lines that differs between the two commits, and whether a finding is on it or next to it."""
    for path, text in result["first"]["texts"].items():
        marked = {
            line
            for one in result["first"]["findings"]
            if one["path"] == path
            for line in range(one["line"] - 1, min(one["end_line"], one["line"] + LONGEST) + 2)
        }
        before, after = text.splitlines(), result["merged"]["texts"][path].splitlines()
        for tag, start, end, _, _ in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if tag != "equal":
                yield path, start + 1, not marked.isdisjoint(range(start + 1, max(end, start + 1) + 1))


def report(results):
    said, gone = Counter(), Counter()
    for result in results:
        first, merged = (
            Counter((one["severity"], one["rule"]) for one in result[commit]["findings"])
            for commit in ("first", "merged")
        )
        said += first
        gone += first - merged
    for key, count in said.most_common():
        print(f"{gone[key]:4} of {count:4} acted on  {key[0]:8}{key[1]}")

    def share(label, part, whole):
        print(f"{label}: {part} of {whole} ({part / max(whole, 1):.0%})")

    foreseen = [is_foreseen for result in results for _, _, is_foreseen in places(result)]
    mended = [result["mended"] for result in results if result["mended"] is not None]
    share("changed places with a finding", sum(foreseen), len(foreseen))
    share("changed pull requests that the fixes mend whole", sum(mended), len(mended))
    for severity in ("error", "warning", "hint"):
        part, whole = (sum(count for key, count in one.items() if key[0] == severity) for one in (gone, said))
        share(f"{severity}s acted on", part, whole)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upstream", required=True, metavar="GIT_DIR")
    add_part_option(parser)
    parser.add_argument("--pr", type=int, nargs="+", help="only these pull requests")
    parser.add_argument("--record", type=Path, metavar="FILE", help="keep texts and findings here, as JSON lines")
    options = parser.parse_args()
    trips = [trip for trip in records("trips", options.part) if not options.pr or trip["pr"] in options.pr]
    with tempfile.TemporaryDirectory() as scratch:
        tree = WorkTree(options.upstream, Path(scratch, "tree"))
        results = [travel(tree, trip) for trip in trips]
    if options.record:
        options.record.write_text("".join(json.dumps(result) + "\n" for result in results))
    report(results)


if __name__ == "__main__":
    main()
