"""One harness for every rule. docs/plug-ins.md describes the fixtures."""

import re
import subprocess
from collections import Counter

import pytest

from ecreview.engine.checker import Checker
from ecreview.engine.discovery import discover_rules
from ecreview.engine.fixing import fix_files
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.subjects import SUFFIXES
from ecreview.engine.targets import Target
from ecreview.report import text
from ecreview.report.report import Report
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Span
from tests.support import DEMO, FIXTURES, completed

RULES = {name: rule for name, rule in discover_rules().items() if rule.module.startswith("ecreview_checks.")}


def folder_of(rule):
    return FIXTURES / rule.family / rule.id


def cases_of(rule):
    paths = sorted(path for path in folder_of(rule).rglob("*") if path.name.endswith(SUFFIXES))
    return [path for path in paths if "repository" not in path.relative_to(FIXTURES).parts]


class Case:
    def __init__(self, rule, path, knowledge, folder):
        self.rule = rule
        is_site = "site" in path.relative_to(folder).parts[:-1]
        # The rules that a case's suppression comments name run too, or none of those would count as unused.
        named = re.findall(r"[\w-]+", " ".join(re.findall(r"ecreview: .*", path.read_text(errors="replace"))))
        settings = Settings(profile="site" if is_site else "strict", select=(rule.id, *named))
        roots = [Root(str(one)) for one in (folder, folder_of(rule) / "repository", FIXTURES / "repository")]
        repository = Repository(roots, knowledge, Files(), Cache(None), [str(path)], is_upstream=not is_site)
        self.checker = Checker(Selection(RULES, settings), repository)
        self.target = Target(str(path), path.name, settings, Tree(roots[0], not is_site))
        content, mode = Files().read(str(path))
        # Of the permission bits, git keeps only this one.
        self.source = SourceFile(str(path), content, 0o755 if mode & 0o100 else 0o644)

    def checked(self, source):
        (file,) = self.checker.check([(self.target, source)], with_edits=True)
        assert not file.failures
        return file

    def fixed(self, source):
        changes, failures = fix_files(self.checker, [(self.target, source)], unsafe=True)
        assert not failures
        return changes[0].after.content if changes else None

    def verify_fixes(self):
        """Each fix, applied alone, parses, clears its finding and keeps comments. All together, they settle."""
        before = self.checked(self.source)
        for diagnostic in (one for one in before.diagnostics if one.fix):
            source = self.source.edited(diagnostic.fix.edits, diagnostic.fix.mode)
            after = self.checked(source)
            assert not after.is_broken, source.text
            assert len(after.diagnostics) < len(before.diagnostics), source.text
            assert not self.lost_comments(diagnostic, source)
        if (content := self.fixed(self.source)) is not None:
            assert self.fixed(SourceFile(self.source.path, content)) is None
        return content

    def lost_comments(self, diagnostic, after):
        """A comment may be reworded, be what the finding is about, or say "(goes)" if it describes what is deleted."""
        start = self.source.offset(diagnostic.line, diagnostic.column)
        marked = Span(start, self.source.offset(diagnostic.end_line, diagnostic.end_column))
        is_about_comments = any(one.span.start <= start < one.span.end for one in self.source.comments)
        kept = Counter(
            comment.text.strip()
            for comment in self.source.comments
            if "(goes)" not in comment.text
            and not (is_about_comments and marked.start < comment.span.end and comment.span.start < marked.end)
            and not any(comment.span.contains(edit.span) and edit.span != comment.span for edit in diagnostic.fix.edits)
        )
        return kept - Counter(comment.text.strip() for comment in after.comments)


CASES = [
    pytest.param(rule, path, id=str(path.relative_to(FIXTURES))) for rule in RULES.values() for path in cases_of(rule)
]
EVERY_RULE = pytest.mark.parametrize("rule", RULES.values(), ids=lambda rule: f"{rule.family}/{rule.id}")


@pytest.mark.parametrize(("rule", "path"), CASES)
def test_fixture(rule, path, knowledge, expect):
    case = Case(rule, path, knowledge, folder_of(rule))
    diagnostics = case.checked(case.source).diagnostics
    is_good = any(part.startswith("good") for part in path.relative_to(folder_of(rule)).parts)
    assert bool(diagnostics) != is_good, [one.message for one in diagnostics]
    report = text.render(Report(diagnostics, 1, RULES, lambda _: case.source))
    expect(path.with_name(f"{path.name}.findings"), report.encode() if diagnostics else None)
    expect(path.with_name(f"{path.name}.fixed"), case.verify_fixes())


@pytest.mark.parametrize(("rule", "path"), CASES)
def test_windows_line_ends_change_nothing(rule, path, knowledge):
    case = Case(rule, path, knowledge, folder_of(rule))
    if b"\r" in case.source.content or b"\n" not in case.source.content:
        pytest.skip("no Unix line ends to convert")
    windows = SourceFile(str(path), case.source.content.replace(b"\n", b"\r\n"), case.source.mode)
    assert case.checked(windows).diagnostics == case.checked(case.source).diagnostics
    fixed = case.fixed(case.source)
    assert case.fixed(windows) == (fixed and fixed.replace(b"\n", b"\r\n"))


@EVERY_RULE
def test_rule_has_a_page_and_fixtures(rule):
    assert rule.summary.endswith(".")
    assert rule.explanation
    assert {example.is_bad for example in rule.examples} == {True, False}
    assert list(folder_of(rule).rglob("*.findings"))


@EVERY_RULE
def test_examples(rule, knowledge, tmp_path):
    for number, example in enumerate(rule.examples):
        folder = tmp_path / str(number)
        path = folder / (example.file_name or f"d/demo/{DEMO}")
        path.parent.mkdir(parents=True)
        if example.code.startswith("$ "):
            path.write_text(completed(""))
            subprocess.run(example.code.replace("$ ", ""), shell=True, check=True, cwd=path.parent)
        else:
            path.write_text(example.code if example.file_name else completed(example.code), encoding="utf-8")
        case = Case(rule, path, knowledge, folder)
        file = case.checked(case.source)
        assert bool(file.diagnostics) == example.is_bad, example.code
        assert example.is_bad or not file.is_broken
        case.verify_fixes()


def test_every_fixture_belongs_to_a_rule():
    folders = {path for family in {rule.family for rule in RULES.values()} for path in (FIXTURES / family).iterdir()}
    assert folders == {folder_of(rule) for rule in RULES.values()}
