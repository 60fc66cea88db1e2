"""One rule on one file, and what must hold for any fix."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from ecreview.engine.checked import Checked
from ecreview.engine.checker import Checker
from ecreview.engine.diagnostic import Diagnostic, Failure
from ecreview.engine.fixing import fix_files
from ecreview.engine.rule import Rule
from ecreview.engine.selection import Selection
from ecreview.engine.settings import Settings
from ecreview.engine.targets import Target
from ecreview.knowledge.facts import Knowledge
from ecreview.report import text
from ecreview.report.report import Report
from ecreview.repository.repository import Repository
from ecreview.repository.site_code import with_site_code
from ecreview.repository.trees import Root, Tree
from ecreview.storage.cache import Cache
from ecreview.storage.files import Blob, Files
from ecreview.syntax.parsing import BrokenFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from ecreview.testing.sources import FixtureArchives

BEFORE = ".before"
"""Appended to a file's name, for what it was before the change under review."""


def difference(before: bytes, after: bytes, names: tuple[str, str] = ("before", "after")) -> str:
    """A unified diff that shows carriage returns."""
    old, new = (one.decode(errors="backslashreplace").replace("\r", "\\r").split("\n") for one in (before, after))
    return "\n".join(difflib.unified_diff(old, new, *names, lineterm=""))


class Trial:
    """The rule sees no files but those below `folders`. Whatever is amiss raises an `AssertionError`."""

    def __init__(
        self,
        rule: Rule,
        others: Mapping[str, Rule],
        knowledge: Knowledge,
        path: Path,
        folders: Sequence[Path],
        *,
        is_site: bool = False,
        label: str | None = None,
        sources: Path | None = None,
    ) -> None:
        self.rule = rule
        self.label = label or str(path)
        content, mode = Files().read(str(path))
        # Of the permission bits, git keeps only this one.
        self.source = SourceFile(str(path), content, 0o755 if mode & 0o100 else 0o644)
        # The rules that suppression comments name run too, or none of those comments would count as unused.
        named = re.findall(r"[\w-]+", " ".join(re.findall(r"ecreview: .*", content.decode(errors="replace"))))
        settings = Settings(profile="site" if is_site else "strict", select=(rule.id, *named))
        roots = [Root(str(folder)) for folder in folders]
        if is_site:
            knowledge = with_site_code(knowledge, roots, Files(), Cache(None))
        before = Path(f"{path}{BEFORE}")
        files = Files(previous={str(path): Blob(before.read_bytes())} if before.exists() else None)
        repository = Repository(roots, knowledge, files, Cache(None), [str(path)], is_upstream=not is_site)
        archives = FixtureArchives(repository, sources) if sources and sources.is_dir() else None
        self._rules = {**others, rule.id: rule}
        self._checker = Checker(Selection(self._rules, settings), repository, archives)
        self._target = Target(str(path), path.name, settings, Tree(roots[0], not is_site))
        self._original = self._checked(self.source)
        # A file that does not parse gets a finding whatever is selected. Here that is the `obstacle`.
        self.diagnostics = [one for one in self._original.diagnostics if one.rule in self._checker.selection.profiles]

    def fail(self, fault: str, details: str = "") -> NoReturn:
        raise AssertionError(f"{self.label}: {fault}\n\n{details}".rstrip())

    @property
    def report(self) -> str:
        return text.render(Report(self.diagnostics, 1, self._rules, lambda _: self.source))

    @property
    def obstacle(self) -> str | None:
        """Why the rule never got to see the file."""
        if not self._original.subjects:
            return "ecreview passes over this file, since it is no hook file, easyblock or easystack"
        first = self._original.subjects[0]
        if isinstance(first, BrokenFile) and all(check.subject != "BrokenFile" for check in self.rule.checks):
            line = self.source.line_of(first.span.start)
            return f"the file does not parse (line {line}: {first.reason}), so {self.rule.id} does not see it"
        return None

    @property
    def is_broken(self) -> bool:
        return self._original.is_broken

    def fixed(self, *, unsafe: bool = True) -> bytes | None:
        """The file after all fixes, each of which is first tried alone. None if there are none."""
        for diagnostic in self.diagnostics:
            self._verify_fix(diagnostic)
        content = self._fixed(self.source, unsafe)
        if content is not None and (again := self._fixed(SourceFile(self.source.path, content), unsafe)) is not None:
            self.fail("a second run of the fixes changes the file again. One must do", difference(content, again))
        return content

    def verify_windows_line_ends(self, fixed: bytes | None) -> None:
        if b"\r" in self.source.content or b"\n" not in self.source.content:
            return
        windows = SourceFile(self.source.path, self.source.content.replace(b"\n", b"\r\n"), self.source.mode)
        advice = "Take places and edits from the model, not from offsets in the file's bytes"
        if (found := self._checked(windows).diagnostics) != self._original.diagnostics:
            details = "\n".join(f"{name}: {one}" for name, one in (("Unix", self.diagnostics), ("Windows", found)))
            self.fail(f"with Windows line ends the findings differ. {advice}", details)
        expected, actual = fixed and fixed.replace(b"\n", b"\r\n"), self._fixed(windows, True)
        if actual != expected:
            details = difference(expected or windows.content, actual or windows.content, ("expected", "actual"))
            self.fail(f"with Windows line ends the fixes differ. {advice}", details)

    def _checked(self, source: SourceFile) -> Checked:
        (file,) = self._checker.check([(self._target, source)], with_edits=True)
        self._refuse(file.failures, source)
        return file

    def _fixed(self, source: SourceFile, unsafe: bool) -> bytes | None:
        changes, _, failures = fix_files(self._checker, [(self._target, source)], unsafe=unsafe)
        self._refuse(failures, source)
        return changes[0].after.content if changes else None

    def _refuse(self, failures: Sequence[Failure], source: SourceFile) -> None:
        if failures:
            changed = "" if source is self.source else f"That was on this text:\n{source.text}"
            self.fail("; ".join(failure.message for failure in failures), changed)

    def _verify_fix(self, diagnostic: Diagnostic) -> None:
        if diagnostic.fix is None:
            return
        edits = diagnostic.fix.edits or ()
        source = self.source.edited(edits, diagnostic.fix.mode)
        after = self._checked(source)
        if after.is_broken:
            fault = "leaves a file that does not parse. Mend its edits, or offer no fix here"
        elif len(after.diagnostics) >= len(self.diagnostics):
            fault = "does not clear its finding, or causes another. Write what the rule accepts, or offer no fix here"
        elif lost := self._lost_comments(diagnostic, edits, source):
            fault = f'loses the comment `{lost[0]}`. Keep it, or write "(goes)" in it if it belongs to what is deleted'
        else:
            return
        details = difference(self.source.content, source.content)
        self.fail(f'the fix "{diagnostic.fix.title}" on line {diagnostic.line} {fault}', details)

    def _lost_comments(self, diagnostic: Diagnostic, edits: Sequence[Edit], after: SourceFile) -> list[str]:
        """A comment may be reworded, be what the finding is about, or say "(goes)" if it describes what is deleted."""
        start = self.source.offset(diagnostic.line, diagnostic.column)
        marked = Span(start, self.source.offset(diagnostic.end_line, diagnostic.end_column))
        is_about_comments = any(one.span.start <= start < one.span.end for one in self.source.comments)
        kept = Counter(
            comment.text.strip()
            for comment in self.source.comments
            if "(goes)" not in comment.text
            and not (is_about_comments and marked.start < comment.span.end and comment.span.start < marked.end)
            and not any(comment.span.contains(edit.span) and edit.span != comment.span for edit in edits)
        )
        return list(kept - Counter(comment.text.strip() for comment in after.comments))
