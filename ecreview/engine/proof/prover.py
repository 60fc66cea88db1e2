"""The proof for one text: what speaks against some edits to it."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from ecreview.engine.proof.comments import lost_comment
from ecreview.engine.proof.forms import Traced
from ecreview.engine.proof.values import difference
from ecreview.evaluation.budget import LimitExceeded
from ecreview.model.easyconfig.sections import ARCHES, DEFAULT_ARCH
from ecreview.repository.repository import Repository
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit

_BY_ARCHITECTURE = re.compile(r"ARCH|arch=|arch\)s")
_MOST_ARCHES = 24


class Prover:
    def __init__(self, source: SourceFile, repository: Repository) -> None:
        self._source = source
        self._repository = repository
        self._models: dict[str, Traced] = {}
        self.steps = 0
        """Of evaluation, so far."""

    def close(self) -> None:
        for model in self._models.values():
            model._trim()

    def doubt(self, edits: Sequence[Edit], after: SourceFile) -> str | None:
        """Why the edits that give `after` are not provably safe, as a clause. None if they are."""
        source = self._source
        if after.mode & ~source.mode & ~0o600:
            return "it widens the file's permissions"
        if after.text == source.text:
            return None
        if loss := lost_comment(source, edits, after):
            return loss
        try:
            if source.name.endswith(".eb"):
                return self._of_easyconfig(ParsedFile(after))
            return None if _content(source) == _content(after) else "it changes more than the layout"
        except BrokenFile:
            return "the file cannot be evaluated with it"
        except (LimitExceeded, RecursionError, ValueError):
            return "the file is too costly to compare"

    @lazy
    def _file(self) -> ParsedFile:
        return ParsedFile(self._source)

    def _of_easyconfig(self, after: ParsedFile) -> str | None:
        arches = _architectures(self._file, after)
        doubt = "the file tells too many architectures apart" if len(arches) > _MOST_ARCHES else None
        doubt = doubt or next(filter(None, (self._on(arch, after) for arch in arches)), None)
        # What cannot be followed is still the same if only its layout differs.
        return doubt and (None if ast.dump(self._file.tree) == ast.dump(after.tree) else doubt)

    def _on(self, arch: str, file: ParsedFile) -> str | None:
        knowledge = self._repository.knowledge
        if arch not in self._models:
            self._models[arch] = Traced(self._file, knowledge, arch)
        before, after = self._models[arch], Traced(file, knowledge, arch)
        spent = before.trace.budget.steps
        try:
            if before.problems and after.problems and not self._models[DEFAULT_ARCH].problems:
                return None  # it does not support this architecture, and has no values there
            doubt = difference(before, after, self._repository)
        finally:
            self.steps += after.trace.budget.steps
            before.trace.budget.steps = spent
            after._trim()
        return doubt and (doubt if arch == DEFAULT_ARCH else f"{doubt} on {arch}")


def _architectures(*files: ParsedFile) -> list[str]:
    """EasyBuild's, and any other that the files name."""
    if not any(_BY_ARCHITECTURE.search(file.source.text) for file in files):
        return [DEFAULT_ARCH]
    named = [name for file in files for name in re.findall(r"""['"]arch=(\w+)['"]""", file.source.text)]
    for node in (node for file in files for node in ast.walk(file.tree) if isinstance(node, ast.Compare)):
        parts = list(ast.walk(node))
        if any(isinstance(one, ast.Name) and one.id == "ARCH" for one in parts):
            named += [one.value for one in parts if isinstance(one, ast.Constant) and isinstance(one.value, str)]
    return list(dict.fromkeys([*ARCHES, *named]))


def _content(source: SourceFile) -> object:
    """Of a hook file, an easyblock, an easystack or a patch: all but its layout and comments."""
    if source.name.endswith(".py"):
        return ast.dump(ParsedFile(source).tree)
    if source.name.endswith((".yml", ".yaml")):
        import yaml

        try:
            return repr(list(yaml.parse(source.text)))
        except yaml.YAMLError as error:
            raise ValueError(error) from None
    return source.text
