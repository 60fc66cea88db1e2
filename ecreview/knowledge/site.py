"""EasyBuild's knowledge, with a site's own easyblocks, parameters and toolchains added."""

from __future__ import annotations

from collections.abc import Sequence

from ecreview.knowledge.facts import Easyblock, Knowledge, ToolchainClass
from ecreview.knowledge.site_classes import UNKNOWN_DEFAULT, SiteClass
from ecreview.storage.cache import digest

_FRAMEWORK_CLASSES = {
    "EasyBlock": Easyblock("EasyBlock", ["EasyBlock"], {}, [], None),
    "ExtensionEasyBlock": Easyblock(
        "ExtensionEasyBlock", ["ExtensionEasyBlock", "EasyBlock", "Extension"], {"options": {}}, [], None
    ),
}


class SiteKnowledge(Knowledge):
    """An easyblock with a base that nobody defines is among `easyblock_names`, but nothing is known of it."""

    def __init__(self, installed: Knowledge, classes: Sequence[SiteClass]) -> None:
        super().__init__(installed._facts, digest(installed._stamp, classes))
        self._installed = installed
        self._classes = classes
        self._site_easyblocks: dict[str, list[SiteClass]] = {}
        for one in classes:
            if one.toolchain_name is None and not one.toolchain_options and one.bases:
                self._site_easyblocks.setdefault(one.name, []).append(one)
        self._site_toolchains = {one.toolchain_name: one for one in classes if one.toolchain_name}
        self._merged: dict[str, Easyblock | None] = {}
        self.easyblock_names = {*installed.easyblock_names, *self._site_easyblocks}
        self.toolchain_names = {*installed.toolchain_names, *self._site_toolchains}

    def easyblock(self, name: str) -> Easyblock | None:
        if name not in self._site_easyblocks:
            return self._installed.easyblock(name)
        if name not in self._merged:
            # A class that derives from the installed one of the same name meets this.
            self._merged[name] = self._installed.easyblock(name)
            self._merged[name] = self._merge(name)
        return self._merged[name]

    def _merge(self, name: str) -> Easyblock | None:
        """Which of several classes of one name a build uses cannot be told, so it has the options of them all."""
        definitions = self._site_easyblocks[name]
        names = [base for one in definitions for base in one.bases if base != "object"]
        found = [_FRAMEWORK_CLASSES.get(base) or self.easyblock(base) for base in names]
        if None in found:
            return None
        bases = [base for base in [*found, self._installed.easyblock(name)] if base]
        lenders = [self.easyblock(lender) for one in definitions for lender in one.borrowed]
        options: dict[str, object] = {}
        for table in [*(one.options for one in [*bases, *lenders] if one), *(one.options for one in definitions)]:
            for option, default in table.items():
                options[option] = default if options.get(option, default) == default else UNKNOWN_DEFAULT
        ancestors = list(dict.fromkeys([name, *(ancestor for base in bases for ancestor in base.ancestors)]))
        extension_class = next((base.extension_class for base in bases if base.extension_class), None)
        return Easyblock(name, ancestors, options, [], extension_class)

    def toolchain(self, name: str) -> ToolchainClass | None:
        if name in self._site_toolchains and name not in self._toolchains:
            self._toolchains[name] = self._site_toolchain(name)
        return self._toolchains.get(name) or self._installed.toolchain(name)

    def _site_toolchain(self, name: str) -> ToolchainClass:
        """Its compiler classes are not followed, so it accepts every option that some toolchain has."""
        installed = [self._installed.toolchain(one) for one in self._installed.toolchain_names]
        options = {option for one in installed if one for option in one.options}
        options.update(option for one in self._classes for option in one.toolchain_options)
        by_class = {_bare(one): one for one in self._installed.toolchain_names}
        by_class.update({_bare(one.name): own for own, one in self._site_toolchains.items()})
        own = self._site_toolchains[name]
        below = [one if one in self.toolchain_names else by_class.get(_bare(one)) for one in own.subtoolchains]
        subtoolchains = [[one] for one in below if one]
        return ToolchainClass(name, subtoolchains, dict.fromkeys(sorted(options), UNKNOWN_DEFAULT), len(own.bases) > 1)


def _bare(name: str) -> str:
    """The same for `IntelCompilersToolchain` and `intel-compilers`."""
    return name.lower().replace("-", "").removesuffix("toolchain")
