"""An easyconfig, its extensions and components, and their settings. They refer to each other, so they share a file."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ecreview.evaluation.budget import MAX_TEMPLATE_LENGTH, LimitExceeded
from ecreview.evaluation.statements import Assignment
from ecreview.evaluation.value import Value
from ecreview.knowledge.facts import Easyblock, Knowledge
from ecreview.model.easyconfig import templates
from ecreview.model.easyconfig.software import ARCH_KEYS, Software
from ecreview.model.easyconfig.sources import Patch, Source, Sourced
from ecreview.storage.memory import Memory
from ecreview.syntax.lazy import forget, lazy
from ecreview.syntax.nodes import nodes_in
from ecreview.syntax.parsing import BrokenFile, ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    from ecreview.syntax.shell import Script

DEFAULT_ARCH = "x86_64"
_OTHER_ARCHES = ("aarch64", "ppc64le", "riscv64")
ARCHES = (DEFAULT_ARCH, *_OTHER_ARCHES)
_CONTAINERS_OF_SECTIONS = ("exts_list", "exts_default_options", "components", "default_component_specs")
_REFERRING_BACK = (
    *("easyconfig", "settings", "all_settings", "strings", "commands", "sections"),
    *("extensions", "components", "extension_defaults", "component_defaults"),
)
SHELL_PARAMETER = re.compile(r"(?!toolchain)\w*opts|\w*_?cmds?|\w+_cmd_prefix|cmds_map|runtest|sanity_check_commands")
_SHELL_ENDINGS = ("opts", "cmd", "cmds", "_prefix", "_map", "runtest", "_commands")


class Setting:
    """A parameter and its final value: a top-level name, or an entry in the options of an extension or component."""

    __slots__ = ("_key", "name", "section", "spelling", "value")

    def __init__(self, name: str, spelling: str, value: Value, section: Section, key: Value | None = None) -> None:
        self.name = name
        """The parameter's main name, also where an alias is written."""
        self.spelling = spelling
        """The name as it is written."""
        self.value = value
        """What it comes to once the whole file has run."""
        self.section = section
        """Where it is set."""
        self._key = key

    @property
    def assignments(self) -> Sequence[Assignment]:
        """All that bind a top-level name, in order. None for a dict entry."""
        return () if self._key else self.section.easyconfig.assignments_to(self.spelling)

    @property
    def name_span(self) -> Span:
        """The dict key, or the name in the last plain assignment."""
        if self._key is not None:
            return self._key.span
        plain = self.assignments
        if len(plain) > 1:
            plain = [one for one in plain if not one.is_augmented] or plain
        return self.section.easyconfig.source.span_of(plain[-1].target) if plain else self.value.span

    @property
    def span(self) -> Span:
        """From the name to the end of the value written there."""
        name, value = self.name_span, self.value.span
        return Span(name.start, max(name.end, value.end))

    @property
    def is_fixed(self) -> bool:
        """Whether it is set once and for all: under no condition, from no variable, and not for other code to use."""
        easyconfig, assignments = self.section.easyconfig, self.assignments
        if len(assignments) > 1 or any(one.is_nested for one in assignments):
            return False
        names = {node.id for node in nodes_in(self.value.node) if isinstance(node, ast.Name)}
        if "ARCH" in names or not names.isdisjoint(easyconfig.variables):
            return False
        if assignments:  # a branch that is not taken may set it too
            return self._is_named_once
        # A helper's dict may serve several extensions.
        holder = easyconfig.assignment_holding(self.value.node)
        target = holder.targets[0] if isinstance(holder, ast.Assign) else holder and holder.target
        return isinstance(target, ast.Name) and target.id in easyconfig.settings and not easyconfig.is_read(target.id)

    @property
    def _is_named_once(self) -> bool:
        easyconfig = self.section.easyconfig
        return not easyconfig._may_recur(self.spelling) or len(easyconfig.occurrences(self.spelling)) <= 1

    @property
    def can_remove(self) -> bool:
        """Whether it can go with no other consequence: nothing reads it, and working out its value changes nothing."""
        easyconfig, assignments = self.section.easyconfig, self.assignments
        if not self.value._is_written_here or easyconfig.has_effect(self.value.node):
            return False
        if self._key is not None:
            return self._key.node not in easyconfig._overriding_keys
        if len(assignments) != 1 or assignments[0].is_nested or not assignments[0].stands_alone:
            return False
        return self._is_named_once and not easyconfig.is_read_indirectly(self.spelling)

    def remove_member(self, member: Value) -> list[Edit]:
        """Take out an item or the entry with this value; with the last one, the whole setting. May build the CST."""
        overriding = self.section.easyconfig._overriding_keys
        if overriding and any(key.node in overriding for key, value in self.value.entries if value is member):
            return []
        return self.remove() if len(self.value.items or self.value.entries) == 1 else member.remove()

    def remove(self) -> list[Edit]:
        """Delete it, with the comments that speak only of it. May build the CST: hand it to a `Fix` uncalled."""
        if not self.can_remove:
            return []
        if self._key is not None:
            return self.value.remove()
        return self.section.easyconfig.remove_statement(self.assignments[0].statement)

    def rename(self, name: str) -> list[Edit]:
        """Give it another name, wherever the name is used as one."""
        easyconfig = self.section.easyconfig
        if self._key is not None:
            return self._key.replace_with_string(name)
        return [Edit(span, name) for span in easyconfig.occurrences(self.spelling)]


class String(NamedTuple):
    """A string anywhere in a parameter's value."""

    setting: Setting
    """The setting that holds it."""
    value: Value
    """The string, and where it is written."""
    text: str
    """With templates left in."""


def _strings_in(settings: Iterable[Setting]) -> list[String]:
    return [
        String(setting, value, text)
        for setting in settings
        if setting.name not in _CONTAINERS_OF_SECTIONS
        for value, text in setting.value.strings()
    ]


class Section(Sourced):
    """Settings that belong together: the top level, an extension, a component, or the defaults of either."""

    easyconfig: Easyconfig
    """The file that it is in."""
    kind: Literal["top", "extension", "component"]
    """What its settings are for. Defaults have the kind of their members."""
    defaults: Section | None = None
    """`exts_default_options` for an extension, `default_component_specs` for a component."""
    name: str | None = None
    """Of the software, extension or component. None if it is unknown, and for defaults."""
    version: str | None = None
    """With templates filled in. None if it is unknown, and for defaults."""
    is_complete = True
    """False if it may have settings that cannot be seen."""
    _options: Value | None = None

    @lazy
    def settings(self) -> Mapping[str, Setting]:
        """Those written in this section, by main name."""
        aliases = self.easyconfig.knowledge.parameter_aliases
        settings = {}
        for key, value in () if self._options is None else self._options.entries:
            if type(spelling := key._data) is str:
                name = aliases.get(spelling, spelling)
                settings[name] = Setting(name, spelling, value, self, key)
        return settings

    @property
    def span(self) -> Span:
        """Where to report on the section as a whole."""
        raise NotImplementedError

    @property
    def easyblock(self) -> Easyblock | None:
        """The easyblock that installs it; None if that is not known."""
        return None

    @property
    def members(self) -> Sequence[Section]:
        """What its settings apply to: for defaults all extensions or components, and otherwise itself."""
        return [self]

    @lazy
    def parameter_names(self) -> Collection[str] | None:
        """All that may be set here, by main name. None if an easyblock that would have to tell is not known."""
        easyblocks = [one.easyblock for one in (*self.members, self.easyconfig)]
        if not self.members or None in easyblocks:
            return None
        knowledge = self.easyconfig.knowledge
        keys = knowledge.extension_keys if self.kind == "extension" else ()
        return {*knowledge.parameters, *keys}.union(*{one.name: one.options for one in easyblocks if one}.values())

    def get(self, name: str) -> Value | None:
        """A parameter's value by its main name, here or in the section's defaults. None if it is not set."""
        if name in self.settings:
            return self.settings[name].value
        return None if self.defaults is None else self.defaults.get(name)

    def items(self, name: str) -> Sequence[Value]:
        """The members of a list parameter; none if it is not set, or is something else."""
        value = self.get(name)
        return () if value is None else value.items

    def skips(self, step: str) -> bool:
        """Whether its `skipsteps` names this step."""
        steps = self.get("skipsteps")
        return steps is not None and any(one.text == step for one in steps.items)

    def entries(self, name: str) -> Sequence[tuple[Value, Value]]:
        """The keys and values of a dict parameter; none if it is not set, or is something else."""
        value = self.get(name)
        return () if value is None else value.entries

    def plain(self, name: str) -> Any:
        """A parameter as ordinary Python data, with `UNKNOWN` for what is not known. None if it is not set."""
        value = self.get(name)
        return None if value is None else value.plain

    def text(self, name: str) -> str | None:
        """A string parameter with templates filled in."""
        value = self.get(name)
        return None if value is None else self.resolved(value)

    def fill(self, text: str) -> str:
        """Fill in templates. Those with no value before a build, such as `%(installdir)s`, stay."""
        if "%(" not in text:
            return text
        return templates.fill(text, self.templates, self.easyconfig.knowledge.template_aliases)

    @lazy
    def templates(self) -> Mapping[str, str]:
        """The templates that have a value here."""
        values, aliases = {**self.easyconfig._templates_for_parts}, self.easyconfig.knowledge.template_aliases
        if self.name is not None:
            values.update(templates.name_templates(self.name))
        if self.version is not None:
            values.update(templates.version_templates(self.version))
        for name in templates.ACCOUNTS:
            templates.add_account(values, name, self.get(name) or self.easyconfig.get(name), aliases)
        return values


class Easyconfig(Software, Section):
    """The top level of an easyconfig, and the way to everything else in it. Raises `BrokenFile`."""

    kind = "top"

    def __init__(
        self, file: ParsedFile, knowledge: Knowledge, arch: str = DEFAULT_ARCH, previous: SourceFile | None = None
    ) -> None:
        super().__init__(file, knowledge, arch)
        self._previous_source = previous
        self._memory = Memory()
        self._scripts: list[Script] = []
        self.is_complete = not self._evaluation.has_star_import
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

    @lazy
    def easyconfig(self) -> Easyconfig:  # type: ignore[override]
        """The file itself."""
        return self

    @lazy
    def settings(self) -> Mapping[str, Setting]:
        """Those written at the top level, by main name."""
        aliases, helpers = self.knowledge.parameter_aliases, self.helpers
        return {
            (main := aliases.get(name, name)): Setting(main, name, value, self)
            for name, value in self.variables.items()
            if name not in helpers
        }

    def _trim(self) -> None:
        """Drop what has been worked out. It stays whole, and works it out again if anyone still asks.

        Only such answers refer back to the file. Without them its trees are freed as soon as nobody holds it, which
        takes a tenth of the time that the garbage collector would.
        """
        known = vars(self)
        parts = [*known.get("extensions", ()), *known.get("components", ())]
        for section in (*parts, known.get("extension_defaults"), known.get("component_defaults")):
            if section is not None:
                forget(section, "settings")
        if known.get("previous") is not None:
            known["previous"]._trim()
        while self._scripts:
            self._scripts.pop()._trim()
        self._memory.clear()
        forget(self, *_REFERRING_BACK)

    def _adopt(self, scripts: Iterable[Script]) -> None:
        """Commands refer to the file, and their words to them, so they are trimmed with it."""
        self._scripts += scripts

    def _written(self, name: str) -> str | None:
        value = self.get(name)
        return None if value is None else str(value.plain) if value.type in (int, float) else value.text

    def _variants(self) -> list[Easyconfig]:
        """The file on the other architectures that it tells apart."""
        text = self.source.text
        if "ARCH" not in self._evaluation.names_read and "'arch=" not in text and '"arch=' not in text:
            return []
        named = [arch for arch in _OTHER_ARCHES if arch in text or f"arch={ARCH_KEYS[arch]}" in text]
        variants = [
            Easyconfig(self._file, self.knowledge, arch, self._previous_source) for arch in named or _OTHER_ARCHES[:1]
        ]
        # An architecture that the file never names may simply be unsupported.
        return [variant for variant in variants if named or not variant.problems]

    @property
    def span(self) -> Span:
        """The setting of `name`, or else the first statement."""
        setting = self.settings.get("name")
        return setting.span if setting else self.source.line_span(self.tree.body[0].lineno)

    @lazy
    def previous(self) -> Easyconfig | None:
        """In the review of a change: what this file was before it, perhaps under another name."""
        if self._previous_source is None:
            return None
        try:
            return Easyconfig(ParsedFile(self._previous_source), self.knowledge, self.arch)
        except BrokenFile:
            return None

    def _defaults(self, name: str) -> Defaults | None:
        return Defaults(self, self.settings[name]) if name in self.settings else None

    @lazy
    def extension_defaults(self) -> Defaults | None:
        """`exts_default_options`, if it is set."""
        return self._defaults("exts_default_options")

    @lazy
    def component_defaults(self) -> Defaults | None:
        """`default_component_specs`, if it is set."""
        return self._defaults("default_component_specs")

    @lazy
    def extensions(self) -> Sequence[Extension]:
        """The items of `exts_list`."""
        return [Extension(self, item, self.extension_defaults) for item in self.items("exts_list")]

    @lazy
    def components(self) -> Sequence[Component]:
        """The items of `components`, but for the bare names that Intel's easyblocks take there."""
        items = [item for item in self.items("components") if item.type is not str]
        return [Component(self, item, self.component_defaults) for item in items]

    @lazy
    def sections(self) -> Sequence[Section]:
        """The top level, the defaults, the components and the extensions."""
        if self.settings.keys().isdisjoint(_CONTAINERS_OF_SECTIONS):
            return [self]
        defaults = [section for section in (self.component_defaults, self.extension_defaults) if section]
        return [self, *defaults, *self.components, *self.extensions]

    @lazy
    def all_settings(self) -> Mapping[str, Sequence[Setting]]:
        """The settings of all sections, by main name."""
        found: dict[str, list[Setting]] = {}
        for section in self.sections:
            for name, setting in section.settings.items():
                if name in found:
                    found[name].append(setting)
                else:
                    found[name] = [setting]
        return found

    def find(self, *names: str) -> list[Setting]:
        """Every place where one of these parameters is set: at the top level, in extensions, components or defaults."""
        settings = self.all_settings
        found: list[Setting] = []
        for name in names:
            if name in settings:
                found += settings[name]
        return found

    @lazy
    def strings(self) -> Sequence[String]:
        """Every string in the settings of all sections, dict keys too."""
        return _strings_in(setting for section in self.sections for setting in section.settings.values())

    @lazy
    def commands(self) -> Sequence[String]:
        """The strings that a shell will see, in all sections, as plain text. `commands_of` parses them."""
        return _strings_in(self.find(*self._shell_parameters))

    @lazy
    def _shell_parameters(self) -> list[str]:
        return [name for name in self.all_settings if name.endswith(_SHELL_ENDINGS) and SHELL_PARAMETER.fullmatch(name)]


class Defaults(Section):
    """`exts_default_options` or `default_component_specs`. With no name or version, it has no sources of its own."""

    def __init__(self, easyconfig: Easyconfig, setting: Setting) -> None:
        self.easyconfig = easyconfig
        self.setting = setting
        """The top-level setting that it is the value of."""
        self.kind = "extension" if setting.name == "exts_default_options" else "component"
        self._options = setting.value
        self.is_complete = setting.value.type is dict

    @property
    def members(self) -> Sequence[Section]:
        """All extensions, or all components."""
        return self.easyconfig.extensions if self.kind == "extension" else self.easyconfig.components

    @lazy
    def sources(self) -> Sequence[Source]:
        """None: its members have them."""
        return ()

    @lazy
    def patches(self) -> Sequence[Patch]:
        """None: its members have them."""
        return ()

    @property
    def span(self) -> Span:
        """The name of its setting."""
        return self.setting.name_span


class _Part(Section):
    """A name, or a tuple of name, version and options."""

    def __init__(self, easyconfig: Easyconfig, value: Value, defaults: Defaults | None) -> None:
        self.easyconfig = easyconfig
        self.value = value
        """The whole item."""
        self.defaults = defaults
        fields = value.items or (value,)
        self.name_value = fields[0]
        """The name as it is written."""
        self.version_value = fields[1] if len(fields) > 1 else None
        """The version as it is written, if there is one."""
        self.options_value = fields[2] if len(fields) > 2 else None
        """The dict of options, if there is one."""
        self.name = easyconfig.resolved(self.name_value)
        self.version = easyconfig.resolved(self.version_value)
        self._options = self.options_value
        self.is_complete = self.options_value is None or self.options_value.type is dict
        if value.type is None or (defaults is not None and not defaults.is_complete):
            self.is_complete = False

    @property
    def span(self) -> Span:
        """Its name."""
        return self.name_value.span

    @lazy
    def easyblock(self) -> Easyblock | None:
        """The one that it names, or else the one for its name, or else the file's default for such parts."""
        # Bundles choose a component's easyblock before they apply `default_component_specs`.
        named = self.get("easyblock") if isinstance(self, Extension) or "easyblock" in self.settings else None
        name = self._implied_easyblock if named is None or named.plain is None else self.resolved(named)
        return self.easyconfig.knowledge.easyblock(name or "")

    @property
    def _implied_easyblock(self) -> str | None:
        knowledge = self.easyconfig.knowledge
        if self.name is None or not self.is_complete:
            return None
        specific = knowledge.easyblock_name_for(self.name)
        # Also one that cannot install extensions: EasyBuild then stops, and does not fall back.
        return specific if specific in knowledge.easyblock_names else self._fallback_easyblock()

    def _fallback_easyblock(self) -> str | None:
        raise NotImplementedError


class Extension(_Part):
    """An item of `exts_list`."""

    kind = "extension"

    def _fallback_easyblock(self) -> str | None:
        easyconfig, parent = self.easyconfig, self.easyconfig.easyblock
        classes = easyconfig.get("exts_classmap")
        if classes is not None and (classes.type is None or classes.get(self.name or "")):
            return easyconfig.resolved(classes.get(self.name or ""))
        if parent is not None and "exts_defaultclass" in parent.assigned:
            return str(parent.assigned["exts_defaultclass"])
        if "exts_defaultclass" in easyconfig.settings:
            return easyconfig.text("exts_defaultclass")
        return parent and parent.extension_class

    @lazy
    def sources(self) -> Sequence[Source]:
        """One at most. None for a bare name or with `nosource`."""
        nosource, template = self.get("nosource"), self.get("source_tmpl")
        if self.version_value is None or (nosource is not None and nosource.plain):
            return ()
        if self.get("sources") is not None:
            return super().sources
        if template is not None:
            return [self._source("source_tmpl", template, 0)]
        name = f"{self.name}-{self.version}.tar.gz" if self.name and self.version and self.is_complete else None
        return [Source(self.name_value, None, name, None, self.source_urls, self._checksum_at(0), "source_tmpl")]


class Component(_Part):
    """An item of `components`."""

    kind = "component"

    def _fallback_easyblock(self) -> str | None:
        easyconfig = self.easyconfig
        if "default_easyblock" in easyconfig.settings or easyconfig.easyblock is None:
            return easyconfig.text("default_easyblock")
        return str(easyconfig.easyblock.options.get("default_easyblock") or "")
