"""Extensions and components, and their defaults."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecreview.knowledge.facts import Easyblock
from ecreview.model.downloads import Source
from ecreview.model.section import Section, Setting
from ecreview.model.value import Value
from ecreview.syntax.lazy import lazy
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from ecreview.model.easyconfig import Easyconfig


class Defaults(Section):
    """`exts_default_options` or `default_component_specs`. With no name or version, it has no sources of its own."""

    def __init__(self, easyconfig: Easyconfig, setting: Setting) -> None:
        self.easyconfig = easyconfig
        self.setting = setting
        self._read_settings(setting.value)
        self.sources = ()
        self.patches = ()

    @property
    def span(self) -> Span:
        return self.setting.name_span


class _Part(Section):
    """A name, or a tuple of name, version and options."""

    def __init__(self, easyconfig: Easyconfig, value: Value, defaults: Defaults | None) -> None:
        self.easyconfig = easyconfig
        self.value = value
        self.defaults = defaults
        fields = value.items or (value,)
        self.name_value = fields[0]
        self.version_value = fields[1] if len(fields) > 1 else None
        self.options_value = fields[2] if len(fields) > 2 else None
        self.name = easyconfig.resolved(self.name_value)
        self.version = easyconfig.resolved(self.version_value)
        self._read_settings(self.options_value)
        if value.type is None or (defaults is not None and not defaults.is_complete):
            self.is_complete = False

    @property
    def span(self) -> Span:
        return self.name_value.span

    def _choose_easyblock(self, fallback: str | None) -> Easyblock | None:
        knowledge = self.easyconfig.knowledge
        if self.get("easyblock") is not None:
            return knowledge.easyblock(self.text("easyblock") or "")
        if self.name is None or not self.is_complete:
            return None
        specific = knowledge.easyblock(knowledge.easyblock_name_for(self.name))
        if specific is not None and (isinstance(self, Component) or specific.is_a("Extension")):
            return specific
        return knowledge.easyblock(fallback or "")


class Extension(_Part):
    """An item of `exts_list`."""

    @lazy
    def easyblock(self) -> Easyblock | None:
        parent = self.easyconfig
        classes = parent.get("exts_classmap")
        mapped = parent.resolved(classes.get(self.name)) if classes and self.name else None
        default = parent.text("exts_defaultclass") or (parent.easyblock and parent.easyblock.extension_class)
        return self._choose_easyblock(mapped or default or None)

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

    @lazy
    def easyblock(self) -> Easyblock | None:
        return self._choose_easyblock(self.easyconfig.text("default_easyblock"))
