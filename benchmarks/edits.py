"""Random edits through one `Workspace`: its memory, what it redoes, and whether it ends where a fresh run does."""

import argparse
import gc
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import find_targets
from ecreview.engine.workspace import Workspace
from ecreview.knowledge.loading import load_knowledge
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from tests.support import RELEASE


class Editor:
    """Changes the files `paths`, on disk or only in the overlay, and tells the workspace of each change."""

    def __init__(self, paths, seed, cache):
        self.random = random.Random(seed)
        self.originals = {Path(path): Path(path).read_bytes() for path in paths}
        self.rules, self.knowledge = discover_rules(cache), load_knowledge(cache)
        self.workspace = Workspace(self.rules, self.knowledge, cache)
        self.targets = find_targets(list(map(str, paths)), SettingsFinder(self.rules, {"profile": "strict"}, None))

    def present(self):
        return [target for target in self.targets if self.workspace.files.exists(target.path)]

    def edit(self):
        """Returns the paths of the results that it outdates."""
        path = self.random.choice(list(self.originals))
        content = self.random.choice(_EDITS)(self.random, self.originals[path])
        if self.random.random() < 0.5:
            return self.workspace.lay_over(str(path), None if content is None else Blob(content))
        path.unlink(missing_ok=True) if content is None else path.write_bytes(content)
        return self.workspace.lift(str(path))

    def differences(self, targets):
        """Between the workspace that has lived through the edits, and a new one with no cache."""
        fresh = Workspace(self.rules, self.knowledge, Cache(None), Files(self.workspace.files.overlay))
        kept, expected = (one.check(targets, with_edits=True) for one in (self.workspace, fresh))
        assert not expected.failures, expected.failures
        return sorted({*kept.diagnostics, *kept.failures} ^ set(expected.diagnostics), key=str)


class TreeEditor:
    """Changes a tree on disk. Each check of it is a new run, which knows only what the cache holds."""

    def __init__(self, top, chance, settings):
        self.top, self.random, self.settings = top, chance, settings
        self.rules, self.knowledge = discover_rules(Cache.of_user()), load_knowledge(Cache.of_user())
        self.originals = {
            path: path.read_bytes() for path in sorted(top.rglob("*")) if path.suffix in (".eb", ".patch")
        }

    def edit(self):
        """Returns what it did."""
        path, other = self.random.sample(list(self.originals), 2)
        kind = self.random.choice(["edit"] * 4 + ["rename", "move", "copy", "chmod"]) if path.exists() else "edit"
        if kind == "edit":
            content = self.random.choice(_EDITS)(self.random, self.originals[path])
            path.unlink(missing_ok=True) if content is None else path.write_bytes(content)
        elif kind == "chmod":
            path.chmod(path.stat().st_mode ^ 0o111)
        else:
            new = path.with_name(path.name.replace(".", ".9", 1)) if kind == "rename" else other.with_name(path.name)
            self.originals[new] = self.originals[path]
            new.write_bytes(path.read_bytes()) if kind == "copy" else path.rename(new)
        return kind, path.name

    def outcome(self, cache):
        targets = find_targets([str(self.top)], SettingsFinder(self.rules, self.settings))
        return Workspace(self.rules, self.knowledge, cache).check(targets, title=str(self.top))


def _replacing(pattern, replacement):
    def edit(chance, content):
        matches = list(re.finditer(pattern, content))
        if not matches:
            return content
        match = chance.choice(matches)
        word = b"%d" % chance.randrange(10**6)
        return content[: match.start()] + match.expand(replacement.replace(b"#", word)) + content[match.end() :]

    return edit


_DEPENDENCY = rb"    \('([\w-]+)', '([\w.]+)'(.*\n)"
_EDITS = [
    lambda _, content: content,
    lambda _, content: None,
    lambda chance, content: content[: chance.randrange(len(content))],
    lambda chance, content: b"# %d\n" % chance.randrange(10**6) + content,
    _replacing(_DEPENDENCY, b""),
    _replacing(_DEPENDENCY, rb"    ('\1', '#'\3"),
    _replacing(_DEPENDENCY, rb"    ('N#', '\2'\3"),
    _replacing(rb"dependencies = \[\n", rb"\g<0>    ('zlib', '1.2.13', '', SYSTEM),\n"),
    _replacing(rb"\nversion = '", rb"\g<0>#"),
    _replacing(rb"\nmoduleclass", rb"\nnew_parameter = 1\g<0>"),
    _replacing(rb"\nmoduleclass", rb"\nexts_list = [('zlib', '1.3.1', {'checksums': ['" + b"b" * 64 + rb"']})]\g<0>"),
    _replacing(rb"[0-9a-f]{64}", b"a" * 64),
    _replacing(rb"\nmoduleclass", rb"\nconfigopts = '--with-x=$EBROOTX#'\npreconfigopts = 'cmake #'\g<0>"),
]


def megabytes():
    gc.collect()
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=200)
    parser.add_argument("--files", type=int, default=100, help="how many are checked, and edited")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tree = shutil.copytree(RELEASE, Path(scratch, "easybuild", "easyconfigs"))
        generation = sorted([*tree.glob("?/*/*-GCCcore-13.3.0.eb"), *tree.glob("?/*/*-foss-2024a.eb")])
        paths = random.Random(options.seed).sample(generation, options.files)
        editor = Editor(paths, options.seed, Cache(str(Path(scratch, "cache"))))
        editor.workspace.check(editor.present(), with_edits=True)
        print(f"| Edits | Memory |\n|---|---|\n| 0 | {megabytes()} MB |")
        seconds, redone = [], []
        for number in range(1, options.edits + 1):
            started = time.perf_counter()
            redone.append(len(editor.edit()))
            editor.workspace.check(editor.present(), with_edits=True)
            seconds.append(time.perf_counter() - started)
            if number % (options.edits // 4) == 0:
                print(f"| {number} | {megabytes()} MB |", flush=True)
        differences = editor.differences(editor.present())
    print(f"An edit takes {statistics.median(seconds) * 1000:.0f} ms (median) and outdates", end=" ")
    print(f"{statistics.mean(redone):.1f} of {options.files} results. {len(differences)} differ from a fresh run.")
    return bool(differences)


if __name__ == "__main__":
    sys.exit(main())
