"""The evaluator, the proof and the fix loop on random files, against Python itself. It executes only its own."""

import argparse
import ast
import faulthandler
import os
import random
import sys
import warnings
from collections import Counter
from unittest import mock

from benchmarks.programs import PARAMETERS, changed, damaged, program
from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.fixing import fix_files
from ecreview.engine.proof.prover import Prover
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.evaluation.trace import Result, Trace
from ecreview.knowledge.loading import load_knowledge
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from tests.support import DEMO, RELEASE, released_easyconfigs

_HOSTS = [(arch, setting) for arch in ("x86_64", "aarch64") for setting in ({}, {"ECREVIEW_FUZZ": "set"})]
_SECONDS_OF_A_HANG = 120


def executed(text, arch="x86_64", environment=()):
    names = {"ARCH": arch, "SHLIB_EXT": "so"}
    try:
        with mock.patch.object(os, "environ", dict(environment)), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec(text, names)
    except Exception:
        return None
    return names


def built(text):
    """On each host: the parameters that are not empty, with templates filled in."""
    found = []
    for host in _HOSTS:
        names = executed(text, *host)
        values = names and repr([(name, names.get(name) or None) for name in PARAMETERS])
        found.append(values and values.replace("%(version)s", "1.0").replace("%(name)s", "demo"))
    return found


def _agrees(ours, real):
    if isinstance(ours, Result):
        return True
    if isinstance(ours, dict):
        return list(ours) == list(real) and all(map(_agrees, ours.values(), real.values()))
    return len(ours) == len(real) and all(map(_agrees, ours, real)) if isinstance(ours, list) else ours == real


class Fuzzer:
    """Each method takes a seed, and yields what is wrong."""

    def __init__(self, knowledge):
        self.knowledge = knowledge
        self.counts = Counter()
        self._settings = Settings(profile="strict")
        self._repository = Repository([Root(str(RELEASE))], knowledge, Files(), Cache.of_user())
        self._checker = Checker(Selection(discover_rules(), self._settings), self._repository)
        self._released = [path for path in released_easyconfigs() if path.stat().st_size < 6000]

    def _program(self, chance):
        return program(chance, lambda text: None not in built(text))

    def _fix(self, files, *, unsafe):
        tree = Tree(Root(str(RELEASE)), True)
        batch = [(Target(path, path, self._settings, tree), SourceFile(path, text.encode())) for path, text in files]
        return fix_files(self._checker, batch, unsafe=unsafe)

    def evaluator(self, seed):
        text = self._program(random.Random(seed))
        for arch, environment in _HOSTS:
            trace = Trace(ParsedFile(SourceFile(DEMO, text.encode())), self.knowledge, arch)
            real = executed(text, arch, environment)
            for name in trace.variables.keys() & real.keys():
                self.counts["values compared"] += 1
                if not _agrees(trace.data(trace.variables[name]), real[name]):
                    yield f"`{name}` is not {real[name]!r} in:\n{text}"

    def proof(self, seed):
        chance = random.Random(seed)
        text = self._program(chance)
        prover, values = Prover(SourceFile(DEMO, text.encode()), self._repository), built(text)
        for other in (changed(text, chance) for _ in range(10)):
            is_proved = prover.doubt([], SourceFile(DEMO, other.encode())) is None
            self.counts["changes proved" if is_proved else "changes refused"] += 1
            if is_proved and built(other) != values:
                yield f"this change was proved:\n{text}\n-----\n{other}"

    def fix_loop(self, seed):
        text = self._program(random.Random(seed))
        changes, _, failures = self._fix([(f"/{DEMO}", text)], unsafe=False)
        yield from (f"{one.message}:\n{text}" for one in failures)
        for after in (change.after.content.decode() for change in changes):
            self.counts["programs fixed"] += 1
            is_commented = all(after.count(comment) == text.count(comment) for comment in ("# note", "# about it"))
            if (
                built(after) != built(text)
                or not is_commented
                or self._fix([(f"/{DEMO}", after)], unsafe=False).changes
            ):
                yield f"the safe fixes change a value, lose a comment or go on:\n{text}\n-----\n{after}"

    def damage(self, seed):
        chance = random.Random(seed)
        path = chance.choice(self._released)
        text = damaged(path.read_text(encoding="utf-8"), chance)
        changes, _, failures = self._fix([(str(path), text)], unsafe=bool(seed % 2))
        self.counts["damaged files fixed"] += len(changes)
        yield from (f"{one.message}:\n{text}" for one in failures)
        for change in changes:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                ast.parse(change.after.content)


KINDS = ("evaluator", "proof", "fix_loop", "damage")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=KINDS, action="append")
    parser.add_argument("--seeds", type=int, default=2000)
    parser.add_argument("--first", type=int, default=1000, help="the tests have those below")
    options = parser.parse_args()
    fuzzer = Fuzzer(load_knowledge(Cache.of_user()))
    for kind in options.kind or KINDS:
        for seed in range(options.first, options.first + options.seeds):
            faulthandler.dump_traceback_later(_SECONDS_OF_A_HANG, exit=True)
            if fault := next(getattr(fuzzer, kind)(seed), None):
                fuzzer.counts["faults"] += 1
                print(f"===== {kind} {seed}: {fault}", flush=True)
    print(", ".join(f"{count} {what}" for what, count in sorted({"faults": 0, **fuzzer.counts}.items())))
    sys.exit(bool(fuzzer.counts["faults"]))


if __name__ == "__main__":
    main()
