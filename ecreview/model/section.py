"""What the top level of an easyconfig, its extensions and its components have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ecreview.knowledge.facts import Easyblock
from ecreview.model import templates
from ecreview.model.downloads import Checksum, Patch, Source, as_list, filename_of
from ecreview.model.value import Value
from ecreview.syntax.lazy import lazy
from ecreview.syntax.span import Edit, Span

if TYPE_CHECKING:
    from ecreview.model.easyconfig import Easyconfig
    from ecreview.model.evaluation import Assignment


class Setting:
    """A parameter and its final value: a top-level name, or an entry in the options of an extension or component."""

    __slots__ = ("_key", "name", "section", "spelling", "value")

    def __init__(self, name: str, spelling: str, value: Value, section: Section, key: Value | None = None) -> None:
        self.name = name
        """The parameter's main name, also where an alias is written."""
        self.spelling = spelling
        self.value = value
        self.section = section
        self._key = key

    @property
    def assignments(self) -> Sequence[Assignment]:
        """All that bind a top-level name, in order. None for a dict entry."""
        return () if self._key else self.section.easyconfig.assignments_to(self.spelling)

    @property
    def name_span(self) -> Span:
        if self._key is not None:
            return self._key.span
        plain = [one for one in self.assignments if not one.is_augmented] or self.assignments
        return self.section.easyconfig.source.span_of(plain[-1].target) if plain else self.value.span

    @property
    def span(self) -> Span:
        """From the name to the end of the value written there."""
        name, value = self.name_span, self.value.span
        return Span(name.start, max(name.end, value.end))

    def remove(self) -> list[Edit]:
        """Delete it, with the comments that speak only of it. May build the CST: hand it to a `Fix` uncalled."""
        if self._key is not None:
            return self.value.remove()
        easyconfig, assignments = self.section.easyconfig, self.assignments
        if len(assignments) != 1 or assignments[0].is_nested or easyconfig.is_read(self.spelling):
            return []
        if easyconfig.source.text.count(self.spelling) > 1 and len(easyconfig.occurrences(self.spelling)) > 1:
            return []  # also set in a branch that is not taken
        if len(getattr(assignments[0].statement, "targets", ())) != 1 or not self.value._is_written_here:
            return []
        return easyconfig.remove_statement(assignments[0].statement)

    def rename(self, name: str) -> list[Edit]:
        """Give it another name, wherever the name is used as one."""
        easyconfig = self.section.easyconfig
        if self._key is not None:
            return self._key.replace(easyconfig.source.quote(name))
        return [Edit(span, name) for span in easyconfig.occurrences(self.spelling)]


class Section:
    """Settings that belong together: the top level, an extension, a component, or the defaults of either."""

    easyconfig: Easyconfig
    settings: Mapping[str, Setting]
    """Those written in this section, by main name."""
    defaults: Section | None = None
    """`exts_default_options` for an extension, `default_component_specs` for a component."""
    name: str | None = None
    version: str | None = None
    is_complete = True
    """False if it may have settings that cannot be seen."""

    def _read_settings(self, options: Value | None) -> None:
        aliases = self.easyconfig.knowledge.parameter_aliases
        settings = {}
        if options is not None:
            self.is_complete = options.type is dict
            for key, value in options.entries:
                if type(spelling := key._data) is str:
                    name = aliases.get(spelling, spelling)
                    settings[name] = Setting(name, spelling, value, self, key)
        self.settings = settings

    @property
    def span(self) -> Span:
        """Where to report on the section as a whole."""
        raise NotImplementedError

    @property
    def easyblock(self) -> Easyblock | None:
        """The easyblock that installs it; None if that is not known."""
        return None

    def get(self, name: str) -> Value | None:
        """A parameter's value by its main name, here or in the section's defaults. None if it is not set."""
        setting = self.settings.get(name)
        if setting is not None:
            return setting.value
        return None if self.defaults is None else self.defaults.get(name)

    def items(self, name: str) -> Sequence[Value]:
        value = self.get(name)
        return () if value is None else value.items

    def text(self, name: str) -> str | None:
        """A string parameter with templates filled in."""
        return self.resolved(self.get(name))

    def resolved(self, value: Value | None) -> str | None:
        """A string value with templates filled in."""
        text = None if value is None else value.text
        return text and self.fill(text)

    def fill(self, text: str) -> str:
        """Fill in templates. Those with no value before a build, such as `%(installdir)s`, stay."""
        if "%(" not in text:
            return text
        return templates.fill(text, self.templates, self.easyconfig.knowledge.template_aliases)

    @lazy
    def templates(self) -> Mapping[str, str]:
        """The templates that have a value here."""
        values = {**self.easyconfig.templates}
        for name in [name for name in values if name.startswith(("name", "version_")) or name == "version"]:
            del values[name]
        if self.name is not None:
            values.update(templates.name_templates(self.name))
        if self.version is not None:
            values.update(templates.version_templates(self.version))
        self._add_accounts(values)
        return values

    def _add_accounts(self, values: dict[str, str]) -> None:
        for name in ("github_account", "bitbucket_account"):
            value = self.get(name) or self.easyconfig.get(name)
            text = "%(namelower)s" if value is None else value.text
            if text is not None:
                values[name] = templates.fill(text, values, self.easyconfig.knowledge.template_aliases)

    @lazy
    def checksums(self) -> Sequence[Checksum]:
        return [Checksum(value) for value in as_list(self.get("checksums"))]

    def _checksum_at(self, index: int) -> Checksum | None:
        return self.checksums[index] if index < len(self.checksums) else None

    def _filled(self, values: Sequence[Value]) -> list[str]:
        return [self.fill(value._data) for value in values if type(value._data) is str]

    @lazy
    def source_urls(self) -> Sequence[str]:
        return self._filled(as_list(self.get("source_urls")))

    @lazy
    def sources(self) -> Sequence[Source]:
        """`sources`, then `data_sources`: the order of `checksums`."""
        written = [(name, value) for name in ("sources", "data_sources") for value in as_list(self.get(name))]
        return [self._source(name, value, index) for index, (name, value) in enumerate(written)]

    def _source(self, parameter: str, value: Value, index: int) -> Source:
        name, urls = filename_of(value, "filename"), value.get("source_urls")
        return Source(
            value,
            name,
            self.resolved(name),
            self.resolved(value.get("download_filename")),
            self.source_urls if urls is None else self._filled(as_list(urls)),
            self._checksum_at(index),
            parameter,
        )

    @lazy
    def patches(self) -> Sequence[Patch]:
        """`patches`, then `postinstallpatches`."""
        found: list[Patch] = []
        for parameter in ("patches", "postinstallpatches"):
            for value in as_list(self.get(parameter)):
                name, location = filename_of(value, "name"), self.resolved(value.get("alt_location"))
                checksum = self._checksum_at(len(self.sources) + len(found))
                found.append(Patch(value, name, self.resolved(name), location, checksum, parameter))
        return found
