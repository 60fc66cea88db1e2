"""Which findings and fixes the work tree changes, against another revision of ecreview, over the released files."""

import argparse
import compileall
import difflib
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tests.support import ECREVIEW, PROJECT, RELEASE


class Found(NamedTuple):
    rule: str
    path: str
    line: int
    severity: str
    message: str


def export(revision, folder):
    """Compiled, as an installation is."""
    os.makedirs(folder, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", revision, "ecreview", "checks"], cwd=PROJECT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder, quiet=1)


def findings_of(source, folder, arguments=()):
    """For each finding, its place and its fix. SARIF is the format that has the edits."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(source), os.path.join(source, "checks")])}
    command = [ECREVIEW, "check", "--profile", "strict", "--format", "sarif", *arguments]
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if process.returncode not in (0, 1):
        raise RuntimeError(process.stderr)
    (run,) = json.loads(process.stdout)["runs"]
    if "invocations" in run:
        raise RuntimeError("There are more findings than SARIF holds. Compare them in parts, with --select.")
    top = subprocess.run(["git", "rev-parse", "--show-toplevel"], cwd=folder, capture_output=True, text=True).stdout
    found = {}
    for result in run["results"]:
        location = result["locations"][0]["physicalLocation"]
        region, name = location["region"], unquote(location["artifactLocation"]["uri"])
        path = next(one for one in (Path(folder, name), Path(top.strip(), name)) if one.exists())
        severity = result["level"].replace("note", "hint")
        message = result["message"]["text"].replace("{{", "{").replace("}}", "}")
        key = Found(result["ruleId"], os.path.relpath(path, folder), region["startLine"], severity, message)
        place = "{startLine}:{startColumn}-{endLine}:{endColumn}".format(**region)
        found.setdefault(key, []).append((place, "".join(effect(fix, path) for fix in result.get("fixes", ()))))
    return found


def effect(fix, path):
    """The title, the safety and the changed lines: two fixes that reach one text by different edits are the same."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = text.split("\n")

    def offset(line, column):
        return sum(len(one) + 1 for one in lines[: line - 1]) + column - 1

    for edit in reversed(fix["artifactChanges"][0]["replacements"]):
        region = edit["deletedRegion"]
        start, end = offset(region["startLine"], region["startColumn"]), offset(region["endLine"], region["endColumn"])
        text = text[:start] + edit["insertedContent"]["text"].replace("\r\n", "\n") + text[end:]
    changed = list(difflib.unified_diff(lines, text.split("\n"), lineterm="", n=0))[2:]
    return "\n      ".join([f"{fix['description']['text']} ({fix['properties']['safety']})", *changed])


def report(before, after):
    counts = Counter()
    for finding in sorted(before.keys() | after.keys()):
        old, new = before.get(finding), after.get(finding)
        if old == new:
            counts["all", "unchanged"] += 1
            continue
        is_moved = old and new and [fix for _, fix in old] == [fix for _, fix in new]
        change = "added" if not old else "removed" if not new else "moved" if is_moved else "fix changed"
        counts.update([(finding.rule, change), ("all", change)])
        print(f"{change}: {finding.path}:{finding.line}: {finding.severity}[{finding.rule}] {finding.message}")
        for sign, sides in (("was", old), ("now", new)) if old and new else ():
            print(*(f"  {sign} {place} {'' if is_moved else fix or 'no fix'}" for place, fix in sides), sep="\n")
    for rule in sorted({rule for rule, _ in counts}, key=lambda rule: (rule == "all", rule)):
        print(f"{rule}: " + ", ".join(f"{count} {change}" for (one, change), count in counts.items() if one == rule))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", default="HEAD")
    parser.add_argument("--folder", default=RELEASE, help="other files to compare on, such as a site's")
    parser.add_argument("--select", help="only these rules or families")
    options = parser.parse_args()
    arguments = ["--select", options.select] if options.select else []
    with tempfile.TemporaryDirectory() as old:
        export(options.revision, old)
        before = findings_of(old, options.folder, arguments)
    report(before, findings_of(PROJECT, options.folder, arguments))


if __name__ == "__main__":
    main()
