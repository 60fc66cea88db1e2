"""Fixes lose nothing: run `--profile strict --fix` over a copy of a tree, and let EasyBuild compare.

EasyBuild executes the files and the tree's easyblocks, so name only a tree that you trust.
"""

import argparse
import contextlib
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

from benchmarks.built_values import written_values
from benchmarks.loaded_values import loaded_values, tolerate_missing_stack
from benchmarks.oracle import start_easybuild
from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import find_targets
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.storage.cache import Cache
from tests.support import ECREVIEW, RELEASE


def comment_words(text):
    """Words, since a long comment may be wrapped. An address in one may be brought up to date."""
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    comments = " ".join(token.string for token in tokens if token.type == tokenize.COMMENT)
    return Counter(re.findall(r"[^\s#]+", re.sub(r"https?://\S+", "URL", comments)))


def style_faults(path):
    from easybuild.framework.easyconfig.style import check_easyconfigs_style

    return check_easyconfigs_style([str(path)])


def compare_safe(old_path, new_path):
    """Pairs of a kind and a detail. The kinds in capitals are faults."""
    old_text, new_text = (path.read_text(encoding="utf-8-sig") for path in (old_path, new_path))
    notes = []
    if lost := comment_words(old_text) - comment_words(new_text):
        notes.append(("COMMENT LOST", " ".join(lost)[:100]))
    if style_faults(new_path) > style_faults(old_path):
        notes.append(("NEW STYLE FAULT", ""))
    names = set()
    for arch in ("x86_64", "aarch64") if "ARCH" in old_text else ("x86_64",):
        try:
            old = written_values(old_text, arch)
        except Exception:
            return [*notes, *([("EasyBuild cannot parse the original", "")] if arch == "x86_64" else [])]
        new = written_values(new_text, arch)
        names |= {name for name in {**old, **new} if old.get(name, KeyError) != new.get(name, KeyError)}
    if names:
        try:
            before = loaded_values(old_path, names)
        except Exception as error:
            return [*notes, ("UNCONFIRMED", f"{sorted(names)[:3]}: {type(error).__name__}: {str(error)[:200]}")]
        after = loaded_values(new_path, names)
        for name in names:
            kind = "written otherwise, and equal in EasyBuild" if before[name] == after[name] else "VALUE CHANGED"
            notes.append((kind, re.sub(r"/\d+/", ": ", name)))
    return notes


def compare_unsafe(old_path, new_path):
    from easybuild.framework.easyconfig.easyconfig import EasyConfig

    try:
        EasyConfig(str(old_path), validate=True)
    except Exception:
        return [("EasyBuild cannot load the original", "")]
    EasyConfig(str(new_path), validate=True)
    return []


def _guarded(task):
    compare, old_path, new_path = task
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            return compare(old_path, new_path)
    except Exception as error:
        return [("DOES NOT LOAD", str(error)[:200])]


def _start(scratch, tree, arguments):
    above_letters = sorted({str(path.parents[2]) for path in tree.glob("**/?/*/*.eb") if "archive" not in str(path)})
    robot_paths = ":".join([*above_letters, str(RELEASE)])
    with contextlib.redirect_stderr(io.StringIO()):
        start_easybuild(scratch, f"--robot-paths={robot_paths}", "--local-var-naming-check=log", *arguments)
    if tree != RELEASE:
        tolerate_missing_stack()


def demotions(tree, paths):
    """Of the fixes that rules call safe: how many there are, and the rule and reason of each that is not proved."""
    cache = Cache.of_user()
    rules = discover_rules(cache)
    targets = find_targets([str(tree / path) for path in paths], SettingsFinder(rules, {"profile": "strict"}, None))
    found = Workspace(rules, load_knowledge(cache), cache, jobs=2).check(targets, with_edits=True).diagnostics
    doubted = [one for one in found if one.fix and one.obstacle]
    return len(doubted) + sum(bool(one.fix and one.fix.is_safe) for one in found), doubted


def fix_and_compare(scratch, options):
    """How many files changed, and notes on them as (kind, detail, path)."""
    original, tree = options.tree, Path(scratch, "easyconfigs")
    shutil.copytree(original, tree, ignore=shutil.ignore_patterns("__archive__", ".git"), ignore_dangling_symlinks=True)
    paths = sorted(path.relative_to(tree) for path in tree.rglob("*.eb") if path.is_file())
    paths = random.Random(1).sample(paths, options.sample) if options.sample else paths
    contents, notes = [], []
    if options.demotions:
        claimed, doubted = demotions(tree, paths)
        notes += [("not proved", f"{one.rule}: {re.sub('`.*`', '...', one.obstacle)}", one.path) for one in doubted]
        print(f"{len(doubted)} of {claimed} fixes that their rule calls safe are not proved")
    command = [ECREVIEW, "check", "--profile", "strict", "--fix", "--statistics"]
    command += ["--unsafe-fixes"] if options.unsafe else []
    command += paths if options.sample else []
    for _ in range(2):
        result = subprocess.run(command, cwd=tree, capture_output=True, text=True)
        if result.returncode == 2:
            notes.append(("ECREVIEW FAILED", re.sub(r".* not made: .*\n", "", result.stderr), ""))
        contents.append({path: (tree / path).read_bytes() for path in paths})
    notes += [("SECOND RUN CHANGED IT", "", path) for path in paths if contents[0][path] != contents[1][path]]
    changed = [path for path in paths if contents[1][path] != (original / path).read_bytes()]
    tasks = [(compare_unsafe if options.unsafe else compare_safe, original / path, tree / path) for path in changed]
    with ProcessPoolExecutor(2, initializer=_start, initargs=(scratch, original, options.eb_option)) as pool:
        for path, own in zip(changed, pool.map(_guarded, tasks, chunksize=50)):
            notes += [(kind, detail, path) for kind, detail in own]
    return len(changed), notes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unsafe", action="store_true", help="apply the unsafe fixes too; every file must still load")
    parser.add_argument("--demotions", action="store_true", help="also count the safe fixes that are not proved")
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--tree", type=lambda path: Path(path).resolve(), default=RELEASE, help="a site's")
    parser.add_argument("--eb-option", action="append", default=[], help="such as --include-easyblocks=...")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        changed, notes = fix_and_compare(scratch, options)
    faults = [note for note in notes if note[0].isupper()]
    for kind, detail, path in faults:
        print(f"{kind}: {path}: {detail}")
    for (kind, detail), count in sorted(Counter(note[:2] for note in notes if not note[0].isupper()).items()):
        print(f"{count:6} {kind}: {detail}")
    print(f"{changed} files changed, {len(faults)} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
