"""The tests that a package's rules and fixtures call for."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ecreview.engine.discovery import discover_rules, import_rules
from ecreview.engine.rule import Example, Rule
from ecreview.engine.subjects import SUFFIXES
from ecreview.knowledge.facts import Knowledge
from ecreview.knowledge.loading import load_knowledge
from ecreview.storage.cache import Cache
from ecreview.syntax.lazy import lazy
from ecreview.testing.snippets import DEMO_PATH, completed
from ecreview.testing.trial import BEFORE, Trial, difference

UPDATE = "ECREVIEW_UPDATE"
_EXPECTED = (".findings", ".fixed")


class Case:
    """One test, as `cases` gives it."""

    def __init__(self, case_id: str, test: Callable[[bool], None]) -> None:
        self.id = case_id
        """Such as `family/rule-id/good.eb`, `family/rule-id/examples` or `family/rule-id/page`."""
        self._test = test

    def __str__(self) -> str:
        """Its ID, so that `ids=str` names the tests."""
        return self.id

    def run(self, *, update: bool = False) -> None:
        """Raises an `AssertionError` that says what is wrong and what to do.

        With `update`, or `ECREVIEW_UPDATE=1` in the environment, it writes the `.findings` and `.fixed` files anew.
        """
        __tracebackhide__ = True  # for pytest: the harness's frames tell an author nothing
        try:
            self._test(update or os.environ.get(UPDATE, "0") not in ("", "0"))
        except AssertionError as error:
            raise error.with_traceback(None) from None


def cases(package: str, fixtures: str | os.PathLike[str]) -> list[Case]:
    """The tests for every rule in a package or module, which need only be importable.

    A rule's fixtures are the files below `fixtures/<family>/<rule-id>/`:

    - One whose name or folder starts with `good` must have no finding, and any other must have one.
    - `NAME.findings` holds the report on `NAME`, and `NAME.fixed` the file after all fixes, unsafe ones too.
    - With a file `NAME.before`, the rule reviews the change from that to `NAME`.
    - Below a folder `site` the site profile runs, elsewhere the strict one.
    - Files below `repository` there, and below `fixtures/repository`, are only there to be looked up. The installed
      easyconfigs are not seen.
    - `repository/sources` there is the source path. A folder in it, such as `demo-1.0.tar.gz`, stands for an archive
      of its files. Any other source counts as one that no URL has.

    The docstring's `Bad:` examples must have a finding and its `Good:` ones none. An example is `completed`, unless it
    names a file, as in `Bad (hooks.py):`. One that starts with `$ ` is run by a shell, beside a complete easyconfig.
    One named `change.diff` is a change to an easyconfig: each line starts with `-`, `+` or a space.

    Each fix, applied alone, must parse, clear its finding and keep the comments, but for those that say "(goes)".
    Together the fixes must settle. Windows line ends in a fixture must change nothing.
    """
    return list(_Suite(package, Path(fixtures).absolute()).cases())


class _Suite:
    def __init__(self, package: str, fixtures: Path) -> None:
        self.rules = import_rules([package])
        self.fixtures = fixtures
        if not self.rules:
            raise ValueError(f"{package} has no rule. Modules whose names start with `_` are not searched.")

    @lazy
    def knowledge(self) -> Knowledge:
        return load_knowledge(Cache.of_user())

    @lazy
    def installed(self) -> dict[str, Rule]:
        return discover_rules(Cache.of_user())

    def cases(self) -> Iterator[Case]:
        for rule in self.rules.values():
            yield Case(f"{rule.family}/{rule.id}/page", partial(self.test_page, rule))
            yield Case(f"{rule.family}/{rule.id}/examples", partial(self.test_examples, rule))
            for path in self.fixtures_of(rule):
                yield Case(path.relative_to(self.fixtures).as_posix(), partial(self.test_fixture, rule, path))
        for family in sorted({rule.family for rule in self.rules.values()}):
            yield Case(f"{family}/strays", partial(self.test_strays, family))

    def folder_of(self, rule: Rule) -> Path:
        return self.fixtures / rule.family / rule.id

    def fixtures_of(self, rule: Rule) -> list[Path]:
        folder = self.folder_of(rule)
        paths = sorted(path for path in folder.rglob("*") if path.name.endswith(SUFFIXES))
        return [path for path in paths if "repository" not in path.relative_to(folder).parts]

    def trial(self, rule: Rule, path: Path, folder: Path, label: str | None = None) -> Trial:
        folders = [folder, self.folder_of(rule) / "repository", self.fixtures / "repository"]
        is_site = "site" in path.relative_to(folder).parts[:-1]
        rules, sources = self.installed | self.rules, self.folder_of(rule) / "repository" / "sources"
        return Trial(rule, rules, self.knowledge, path, folders, is_site=is_site, label=label, sources=sources)

    def test_page(self, rule: Rule, update: bool) -> None:
        namesake, folder = self.installed.get(rule.id, rule), self.folder_of(rule)
        kinds = {example.is_bad for example in rule.examples}
        demands = {
            f"another name: {namesake.module} has a rule of this one": namesake.module == rule.module,
            "a docstring that starts with a summary, which ends in a full stop": rule.summary.endswith("."),
            "a paragraph below the summary that says why it matters": bool(rule.explanation),
            "an example in its docstring, indented below a line `Bad:`": True in kinds,
            "an example in its docstring, indented below a line `Good:`": False in kinds,
            f"a file in {folder} that it reports": not all(_is_good(path, folder) for path in self.fixtures_of(rule)),
        }
        if unmet := [demand for demand, is_met in demands.items() if not is_met]:
            raise AssertionError("\n- ".join([f"The rule {rule.id} in {rule.module} needs:", *unmet]))

    def test_examples(self, rule: Rule, update: bool) -> None:
        for example in rule.examples:
            label = f"The {'Bad' if example.is_bad else 'Good'} example `{example.code.splitlines()[0]}` of {rule.id}"
            with tempfile.TemporaryDirectory() as folder:
                trial = self.trial(rule, _written(example, Path(folder)), Path(folder), label)
                if example.is_bad and not trial.diagnostics:
                    trial.fail(trial.obstacle or "it has no finding. Mend the rule or the example", trial.source.text)
                if not example.is_bad and trial.diagnostics:
                    trial.fail("it has a finding. Mend the rule or the example", trial.report)
                if not example.is_bad and trial.is_broken:
                    trial.fail(trial.obstacle or "the file does not parse", trial.source.text)
                trial.fixed()

    def test_fixture(self, rule: Rule, path: Path, update: bool) -> None:
        trial = self.trial(rule, path, self.folder_of(rule))
        is_good = _is_good(path, self.folder_of(rule))
        if is_good and trial.diagnostics:
            trial.fail("it is named `good`, but has a finding. Mend the rule, or rename the file", trial.report)
        if trial.is_broken and trial.obstacle:
            trial.fail(trial.obstacle)
        if not is_good and not trial.diagnostics:
            trial.fail(trial.obstacle or f"{rule.id} finds nothing. If that is right, start its name with `good`")
        _expect(trial, Path(f"{path}.findings"), None if is_good else trial.report.encode(), update)
        fixed = trial.fixed()
        _expect(trial, Path(f"{path}.fixed"), fixed, update)
        trial.verify_windows_line_ends(fixed)

    def test_strays(self, family: str, update: bool) -> None:
        folder = self.fixtures / family
        owned = {self.folder_of(rule) for rule in self.rules.values()}
        strays = [f"{path} is named after no rule" for path in sorted(folder.glob("[!.]*")) if path not in owned]
        for path in sorted(folder.rglob("*")):
            if path.suffix in (*_EXPECTED, BEFORE) and not path.with_suffix("").exists():
                strays.append(f"{path} belongs to no fixture")
        if strays:
            raise AssertionError("\n- ".join(["No test reads these. Rename or delete them:", *strays]))


def _is_good(path: Path, folder: Path) -> bool:
    return any(part.startswith("good") for part in path.relative_to(folder).parts)


def _written(example: Example, folder: Path) -> Path:
    is_change = (example.file_name or "").endswith(".diff")
    path = folder / (DEMO_PATH if is_change else example.file_name or DEMO_PATH)
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_change:
        for target, other in ((Path(f"{path}{BEFORE}"), "+"), (path, "-")):
            lines = [line[1:] for line in example.code.splitlines() if not line.startswith(other)]
            target.write_text(completed("\n".join(lines) + "\n"), encoding="utf-8")
    elif example.code.startswith("$ "):
        path.write_text(completed(""), encoding="utf-8")
        subprocess.run(example.code.replace("$ ", ""), shell=True, check=True, cwd=path.parent)
    else:
        path.write_text(example.code if example.file_name else completed(example.code), encoding="utf-8")
    return path


def _expect(trial: Trial, path: Path, actual: bytes | None, update: bool) -> None:
    """None means that the file must not exist."""
    expected = path.read_bytes() if path.exists() else None
    if actual == expected:
        return
    if not update:
        fault = "is missing" if expected is None else "is no longer called for" if actual is None else "differs"
        details = difference(expected or b"", actual or b"", (path.name, "actual"))
        trial.fail(f"{path.name} {fault}. If what follows is right, run the tests with {UPDATE}=1", details)
    elif actual is None:
        path.unlink()
    else:
        path.write_bytes(actual)
