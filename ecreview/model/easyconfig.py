"""An easyconfig, evaluated for one architecture."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.knowledge.facts import Easyblock, Knowledge
from ecreview.model import templates
from ecreview.model.budget import MAX_TEMPLATE_LENGTH, LimitExceeded
from ecreview.model.dependency import DEPENDENCY_PARAMETERS, Dependency, read_dependencies
from ecreview.model.evaluation import Assignment, Evaluation
from ecreview.model.expressions import Problem
from ecreview.model.names import is_helper_name, name_spans
from ecreview.model.order import CUSTOMARY_ORDER
from ecreview.model.parts import Component, Defaults, Extension
from ecreview.model.section import Section, Setting
from ecreview.model.strings import String, is_shell_parameter, strings_in
from ecreview.model.toolchain import Toolchain, full_version, toolchain_from
from ecreview.model.value import Value
from ecreview.syntax.blocks import Block, insert_paragraph, remove_block
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    import libcst

DEFAULT_ARCH = "x86_64"
_OTHER_ARCHES = ("aarch64", "ppc64le", "riscv64")
# A dependency's version by architecture has keys of another spelling.
_ARCH_KEYS = {"x86_64": "x86_64", "aarch64": "AArch64", "ppc64le": "POWER", "riscv64": "RISCV64"}


class Easyconfig(Section):
    """The top level of an easyconfig, and the way to everything else in it. Raises `BrokenFile`."""

    def __init__(self, file: ParsedFile, knowledge: Knowledge, arch: str = DEFAULT_ARCH) -> None:
        if not file.tree.body:
            reason = "the file holds only comments" if file.source.text.strip() else "the file is empty"
            raise BrokenFile(file.source, Span(0, 0), "empty", reason)
        self._file = file
        self._previous_source: SourceFile | None = None
        self._evaluation = evaluation = Evaluation(file, knowledge, arch)
        self.easyconfig = self
        self.source: SourceFile = file.source
        self.tree: ast.Module = file.tree
        self.knowledge = knowledge
        self.arch = arch
        self.variables: Mapping[str, Value] = evaluation.variables
        """Every top-level name as written, helpers too."""
        self.assignments: Sequence[Assignment] = evaluation.assignments
        self.problems: Sequence[Problem] = list(evaluation.problems.values())
        self.repeated_keys: Sequence[tuple[Value, Value]] = evaluation.repeated_keys
        """The earlier and the later key, wherever a dict display has one twice."""
        self.is_complete = not evaluation.has_star_import
        aliases = knowledge.parameter_aliases
        self.settings = {
            (main := aliases.get(name, name)): Setting(main, name, value, self)
            for name, value in evaluation.variables.items()
            if not is_helper_name(name)
        }
        self.name = self._written("name")
        self.version = self._written("version")
        try:
            longest = max(map(len, self.templates.values()))
        except LimitExceeded as error:
            raise BrokenFile(self.source, self.span, "limit", str(error)) from None
        # Rules fill templates in freely, and one string may hold many of them.
        if longest > MAX_TEMPLATE_LENGTH:
            reason = f"a name, version or suffix is longer than {MAX_TEMPLATE_LENGTH:,} characters"
            raise BrokenFile(self.source, self.span, "limit", reason)
        self.version = self.templates.get("version")

    def _written(self, name: str) -> str | None:
        value = self.get(name)
        return None if value is None else str(value.plain) if value.type in (int, float) else value.text

    def _variants(self) -> list[Easyconfig]:
        """The file on the other architectures that it tells apart."""
        text = self.source.text
        if "ARCH" not in self._evaluation.names_read and "'arch=" not in text and '"arch=' not in text:
            return []
        named = [arch for arch in _OTHER_ARCHES if arch in text or f"arch={_ARCH_KEYS[arch]}" in text]
        variants = [Easyconfig(self._file, self.knowledge, arch) for arch in named or _OTHER_ARCHES[:1]]
        # An architecture that the file never names may simply be unsupported.
        return [variant for variant in variants if named or not variant.problems]

    def _release(self) -> None:
        """Undo the reference cycles, so that the trees are freed at once. The collector would take far longer."""
        parts = [*vars(self).get("extensions", ()), *vars(self).get("components", ())]
        for section in [*parts, *vars(self).get("sections", ()), self]:
            vars(section).clear()

    @property
    def span(self) -> Span:
        setting = self.settings.get("name")
        return setting.span if setting else self.source.line_span(self.tree.body[0].lineno)

    @lazy
    def previous(self) -> Easyconfig | None:
        """In the review of a change: what this file was before it, perhaps under another name."""
        try:
            return (
                Easyconfig(ParsedFile(self._previous_source), self.knowledge, self.arch)
                if self._previous_source
                else None
            )
        except BrokenFile:
            return None

    @property
    def cst(self) -> libcst.Module:
        """The concrete syntax tree. It costs ten times the rest, so ask only once there is a reason."""
        return self._file.cst

    @property
    def blocks(self) -> Sequence[Block]:
        """The top-level statements with the comments that belong to them. Builds the CST."""
        return self._file.blocks

    def block_at(self, span: Span) -> Block:
        return self._file.block_at(span)

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self._file.parent(node)

    @lazy
    def easyblock_name(self) -> str | None:
        """As written, or else the one that the software's name implies."""
        value = self.get("easyblock")
        if value is not None and value.plain is not None:
            return value.text and value.text.rpartition(".")[2]
        return self.name and self.knowledge.easyblock_name_for(self.name)

    @lazy
    def easyblock(self) -> Easyblock | None:
        return self.knowledge.easyblock(self.easyblock_name or "")

    @lazy
    def toolchain(self) -> Toolchain | None:
        written = self._written_toolchain
        return written and Toolchain(*map(self.fill, written))

    @lazy
    def _written_toolchain(self) -> Toolchain | None:
        value = self.get("toolchain")
        return None if value is None else toolchain_from(value)

    @lazy
    def versionsuffix(self) -> str | None:
        """With templates filled in; empty if it is not set, None if it is unknown."""
        return self.templates.get("versionsuffix")

    @lazy
    def file_name(self) -> str | None:
        """The name that its parameters give the file, if they are all known."""
        prefix, suffix = self.templates.get("versionprefix"), self.versionsuffix
        if not (self.name and self.version and self.toolchain) or prefix is None or suffix is None:
            return None
        name = f"{self.name}-{full_version(self.version, self.toolchain, suffix, prefix)}.eb"
        return None if "%(" in name else name

    @lazy
    def templates(self) -> Mapping[str, str]:
        knowledge = self.knowledge
        values = {"arch": self.arch}

        def fill(text: str) -> str:
            return templates.fill(text, values, knowledge.template_aliases)

        if self.name is not None:
            values.update(templates.name_templates(self.name))
        if self.version is not None:
            values.update(templates.version_templates(self.version))
        if self._written_toolchain is not None:
            values["toolchain_name"], values["toolchain_version"] = map(fill, self._written_toolchain)
        has_builds = self.get("multi_deps") is not None and bool(self.settings["multi_deps"].value.entries)
        for dependency in self._written_dependencies:
            prefix = knowledge.template_prefixes.get((dependency.name or "").lower())
            is_fixed = dependency.parameter == "dependencies" or (
                dependency.parameter == "builddependencies" and dependency.iteration is None and not has_builds
            )
            if prefix and is_fixed and dependency.version:
                values.update(templates.dependency_templates(prefix, fill(dependency.version)))
        if self.version is not None and "%(" in self.version:
            values.update(templates.version_templates(fill(self.version)))
        for name in ("versionprefix", "versionsuffix"):
            value = self.get(name)
            text = "" if value is None or value.plain is None else value.text
            if text is not None:
                values[name] = fill(text)
        self._add_accounts(values)
        return values

    @lazy
    def _written_dependencies(self) -> list[Dependency]:
        return [
            dependency
            for name in DEPENDENCY_PARAMETERS
            if name in self.settings
            for dependency in read_dependencies(name, self.settings[name].value, _ARCH_KEYS[self.arch])
        ]

    @lazy
    def all_dependencies(self) -> Sequence[Dependency]:
        """Run-time, build, hidden, iterated and source dependencies."""
        self.templates  # noqa: B018 (they are read from the dependencies as written, so compute them first)
        for dependency in self._written_dependencies:
            dependency._fill_templates(self.fill)
        return self._written_dependencies

    @lazy
    def knows_all_dependencies(self) -> bool:
        """Whether a dependency that is not listed is really absent."""
        lists = [self.settings[name].value for name in DEPENDENCY_PARAMETERS if name in self.settings]
        is_listed = all(value.type in (list, tuple, set, dict) for value in lists)
        return self.is_complete and is_listed and all(one.name is not None for one in self.all_dependencies)

    def dependency(self, *names: str) -> Dependency | None:
        """The first dependency of any kind with one of these names."""
        return next((dependency for dependency in self.all_dependencies if dependency.name in names), None)

    def _defaults(self, name: str) -> Defaults | None:
        return Defaults(self, self.settings[name]) if name in self.settings else None

    @lazy
    def extension_defaults(self) -> Defaults | None:
        return self._defaults("exts_default_options")

    @lazy
    def component_defaults(self) -> Defaults | None:
        return self._defaults("default_component_specs")

    @lazy
    def extensions(self) -> Sequence[Extension]:
        return [Extension(self, item, self.extension_defaults) for item in self.items("exts_list")]

    @lazy
    def components(self) -> Sequence[Component]:
        # To Intel's easyblocks, `components` is a list of names.
        items = [item for item in self.items("components") if item.type is not str]
        return [Component(self, item, self.component_defaults) for item in items]

    @lazy
    def sections(self) -> Sequence[Section]:
        """The top level, the defaults, the components and the extensions."""
        defaults = [section for section in (self.component_defaults, self.extension_defaults) if section]
        return [self, *defaults, *self.components, *self.extensions]

    @lazy
    def all_settings(self) -> Mapping[str, Sequence[Setting]]:
        """The settings of all sections, by main name."""
        found: dict[str, list[Setting]] = {}
        for section in self.sections:
            for name, setting in section.settings.items():
                found.setdefault(name, []).append(setting)
        return found

    def find(self, *names: str) -> list[Setting]:
        """Every place where one of these parameters is set: at the top level, in extensions, components or defaults."""
        settings = self.all_settings
        return [setting for name in names if name in settings for setting in settings[name]]

    @lazy
    def strings(self) -> Sequence[String]:
        """Every string in the settings of all sections, dict keys too."""
        return strings_in(setting for section in self.sections for setting in section.settings.values())

    @lazy
    def commands(self) -> Sequence[String]:
        """The strings that a shell will see, in all sections: `*opts`, `*_cmd`, `postinstallcmds` and the like."""
        return strings_in(self.find(*filter(is_shell_parameter, self.all_settings)))

    def assignments_to(self, name: str) -> Sequence[Assignment]:
        return self._assignments_by_name.get(name, ())

    @lazy
    def _assignments_by_name(self) -> dict[str, list[Assignment]]:
        found: dict[str, list[Assignment]] = {}
        for assignment in self.assignments:
            found.setdefault(assignment.name, []).append(assignment)
        return found

    def is_read(self, name: str) -> bool:
        """Whether any code reads the name, also in a branch that is not taken. `+=` alone is not reading."""
        if name in self._evaluation.names_read:
            return True
        if self.source.text.count(name) <= 1:
            return False
        return any(isinstance(node.ctx, ast.Load) for node in self._names.get(name, ()))

    def occurrences(self, name: str) -> list[Span]:
        """Where a name is used as a name, in f-strings too."""
        return name_spans(self._file, name, self._names.get(name, ()))

    @lazy
    def _names(self) -> dict[str, list[ast.Name]]:
        found: dict[str, list[ast.Name]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Name):
                found.setdefault(node.id, []).append(node)
        return found

    def remove_statement(self, statement: ast.stmt) -> list[Edit]:
        """Delete a top-level statement, with the comments that speak only of it. Builds the CST."""
        if statement not in self.tree.body:
            return []
        return remove_block(self.source, self.block_at(self.source.span_of(statement)))

    def add_setting(self, name: str, code: str) -> list[Edit]:
        """Insert `name = code` as a paragraph at its customary place."""
        rank = {parameter: index for index, parameter in enumerate(CUSTOMARY_ORDER)}
        own = rank.get(name, rank["start_dir"])
        aliases = self.knowledge.parameter_aliases
        earlier = [one for one in self.assignments if rank.get(aliases.get(one.name, one.name), own) < own]
        if not earlier:
            return [insert_paragraph(self.source, self.source.offset(self.tree.body[0].lineno), f"{name} = {code}")]
        line = max(one.statement.lineno for one in earlier)
        last = next(statement for statement in reversed(self.tree.body) if statement.lineno <= line)
        return [
            insert_paragraph(self.source, self.source.whole_lines(self.source.span_of(last)).end, f"{name} = {code}")
        ]
