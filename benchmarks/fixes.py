"""Fixes lose nothing: run `--profile strict --fix` over a copy of the release, and let EasyBuild compare."""

import argparse
import io
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tokenize
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.built_values import loaded_values, set_up_easybuild, written_values
from tests.support import ECREVIEW, RELEASE


def comment_words(text):
    """Words, since a long comment may be wrapped."""
    comments = [
        token.string for token in tokenize.generate_tokens(io.StringIO(text).readline) if token.type == tokenize.COMMENT
    ]
    return Counter(re.findall(r"[^\s#]+", " ".join(comments)))


def style_faults(path):
    from contextlib import redirect_stdout

    from easybuild.framework.easyconfig.style import check_easyconfigs_style

    with redirect_stdout(io.StringIO()):
        return check_easyconfigs_style([str(path)])


def is_part_of(new, old):
    """Whether `new` is `old` with entries or items taken out."""
    if isinstance(new, dict) and isinstance(old, dict):
        return all(key in old and is_part_of(value, old[key]) for key, value in new.items())
    if isinstance(new, list) and isinstance(old, list):
        rest = iter(old)
        return all(item in rest for item in new)
    return new == old


def compare_safe(old_path, new_path):
    """Pairs of a kind and a detail. The kinds in capitals are faults."""
    old_text, new_text = (path.read_text(encoding="utf-8") for path in (old_path, new_path))
    old, new = written_values(old_text), written_values(new_text)
    names = [name for name in {**old, **new} if old.get(name, KeyError) != new.get(name, KeyError)]
    notes = []
    if names:
        before, after = loaded_values(old_path), loaded_values(new_path)
        for name in names:
            if name in before and before[name] == after[name]:
                notes.append(("equal once EasyBuild has loaded it", name))
            elif name not in new or is_part_of(new[name], old.get(name)):
                notes.append(("dropped, as the easyblock's code gives it anyway", re.sub(r"/\d+/", ": ", name)))
            else:
                notes.append(("VALUE CHANGED", name))
    if lost := comment_words(old_text) - comment_words(new_text):
        is_deletion = len(parameter_lines(new_text)) < len(parameter_lines(old_text)) or names
        notes.append(("comment gone with its setting" if is_deletion else "COMMENT LOST", " ".join(lost)[:100]))
    if style_faults(new_path):
        notes.append(("NEW STYLE FAULT", ""))
    return notes


def parameter_lines(text):
    return re.findall(r"^\w+ = ", text, re.M)


def compare_unsafe(old_path, new_path):
    set_up_easybuild()
    from easybuild.framework.easyconfig.easyconfig import EasyConfig

    EasyConfig(str(new_path), validate=True)
    return []


def _guarded(task):
    compare, old_path, new_path = task
    try:
        return compare(old_path, new_path)
    except Exception as error:
        return [("DOES NOT LOAD", str(error)[:200])]


def fix_and_compare(scratch, sample=None, *, unsafe=False):
    """How many files changed, and notes on them as (kind, detail, path)."""
    tree = Path(scratch, "easyconfigs")
    shutil.copytree(RELEASE, tree, ignore=shutil.ignore_patterns("__archive__"))
    paths = sorted(path.relative_to(tree) for path in tree.glob("?/*/*.eb"))
    paths = random.Random(1).sample(paths, sample) if sample else paths
    command = [
        ECREVIEW,
        "check",
        "--profile",
        "strict",
        "--fix",
        "--statistics",
        *(["--unsafe-fixes"] if unsafe else []),
    ]
    contents, notes = [], []
    for _ in range(2):
        result = subprocess.run([*command, *(paths if sample else [])], cwd=tree, capture_output=True, text=True)
        if result.returncode == 2:
            notes.append(("ECREVIEW FAILED", result.stderr, ""))
        contents.append({path: (tree / path).read_bytes() for path in paths})
    notes += [("SECOND RUN CHANGED IT", "", path) for path in paths if contents[0][path] != contents[1][path]]
    changed = [path for path in paths if contents[1][path] != (RELEASE / path).read_bytes()]
    tasks = [(compare_unsafe if unsafe else compare_safe, RELEASE / path, tree / path) for path in changed]
    with ProcessPoolExecutor(2) as pool:
        for path, own in zip(changed, pool.map(_guarded, tasks, chunksize=50)):
            notes += [(kind, detail, path) for kind, detail in own]
    return len(changed), notes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unsafe", action="store_true", help="apply the unsafe fixes too; every file must still load")
    parser.add_argument("--sample", type=int, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        changed, notes = fix_and_compare(scratch, options.sample, unsafe=options.unsafe)
    faults = [note for note in notes if note[0].isupper()]
    for kind, detail, path in faults + [note for note in notes if note[0].startswith("comment")]:
        print(f"{kind}: {path}: {detail}")
    for (kind, detail), count in sorted(
        Counter((note[0], "" if "comment" in note[0] else note[1]) for note in notes).items()
    ):
        if not kind.isupper():
            print(f"{count:6} {kind}: {detail}")
    print(f"{changed} files changed, {len(faults)} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
