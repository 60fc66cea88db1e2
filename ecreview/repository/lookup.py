"""The first layer of `Repository`: files and easyconfigs by their names."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.model.easyconfig.toolchain import Toolchain
from ecreview.repository.catalogue import Catalogue
from ecreview.repository.entry import Entry, package_key
from ecreview.repository.names import software_of
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.storage.memory import remembered
from ecreview.storage.paths import is_within

_LARGEST_FILE = 2**26


class Lookup:
    def __init__(
        self,
        roots: Sequence[Root],
        knowledge: Knowledge,
        files: Files,
        cache: Cache,
        checked: Sequence[str] = (),
        *,
        is_upstream: bool = False,
        top: str | None = None,
        release: str | None = None,
    ) -> None:
        """`top` is that of the tree, which need not be a root. `release` is the installed one, if it may count."""
        self.knowledge = knowledge
        """What EasyBuild knows, with a site's own easyblocks and toolchains."""
        self.is_upstream = is_upstream
        """Whether this is a checkout or copy of easybuild-easyconfigs."""
        self.has_release: bool = release is not None
        """Whether the installed easybuild-easyconfigs counts, if only as the last place for patches."""
        self._top = top or (roots[0].path if roots else os.sep)
        self._release = release
        self._added = [root for root in roots if root.path != top] if top and is_upstream else []
        """The folders of `robot-paths`, beside a checkout of upstream's."""
        self._catalogue = Catalogue(roots, knowledge, files, cache, checked, release)
        self._memory = self._catalogue.memory
        self._cache = cache

    @property
    def file_names(self) -> Sequence[str]:
        """Of all easyconfigs, sorted."""
        return self._catalogue.easyconfig_names()

    @property
    @remembered
    def patch_names(self) -> Sequence[str]:
        """Of all patches, sorted."""
        return sorted([name for name in self._catalogue.names() if name.endswith(".patch")])

    @property
    @remembered
    def software_names(self) -> Collection[str]:
        """As far as the names of the files tell them. No file is read."""
        return {software_of(file_name) for file_name in self.file_names}

    @remembered
    def file_names_of(self, name: str) -> Sequence[str]:
        """Those that start with the name and a dash, which for `R` includes R-bundle-CRAN. No file is read."""
        return self._catalogue.easyconfig_names(name) if name else ()

    @remembered
    def other_spellings(self, name: str) -> Sequence[str]:
        """The names of the software that differs from this only in case."""
        return [one for one in self._catalogue.spellings_of(name) if one != name and self.named(one)]

    def spellings(self, name: str) -> Sequence[str]:
        """The names of the software that has the same `package_key`, this very name included. No file is read."""
        return self._names_by_key().get(package_key(name), ())

    @remembered
    def _names_by_key(self) -> Mapping[str, Sequence[str]]:
        found: dict[str, list[str]] = {}
        for name in sorted(self.software_names):
            found.setdefault(package_key(name), []).append(name)
        return found

    def has(self, file_name: str) -> bool:
        """Whether there is a file of this name, broken or not."""
        return self._catalogue.path_of(file_name) is not None

    def path_of(self, file_name: str) -> str | None:
        """Where a file of this name lies, if anywhere."""
        return self._catalogue.path_of(file_name)

    def entry(self, file_name: str) -> Entry | None:
        """None if there is no such easyconfig, or it is broken."""
        return self._catalogue.entry(file_name)

    @remembered
    def named(self, name: str) -> Sequence[Entry]:
        """All easyconfigs of one software, by file name."""
        entries = map(self.entry, self.file_names_of(name))
        return [entry for entry in entries if entry is not None and entry.name == name]

    @remembered
    def toolchain_entry(self, toolchain: Toolchain) -> Entry | None:
        """The toolchain's own easyconfig."""
        return self.entry(f"{toolchain.name}-{toolchain.version}.eb")

    def load(self, entry: Entry) -> Easyconfig | None:
        """The whole file. This parses it, so prefer the entry."""
        return self._catalogue.load(entry.path)

    def find_file(self, name: str, beside: str | None, software: Collection[str]) -> str | None:
        """The path of a patch or other file: in the folder of the file `beside`, or in that of some software."""
        return self._find_in(self._catalogue.roots, name, beside, software)

    def is_released(self, name: str, software: str) -> bool:
        """Whether the installed easybuild-easyconfigs has this patch. `eb` looks there whatever its robot path is.

        Never with `installed-easyconfigs = false`.
        """
        return bool(self._release and self._find_in([Root(self._release)], name, None, [software]))

    def _find_in(self, roots: Sequence[Root], name: str, beside: str | None, software: Collection[str]) -> str | None:
        own = [os.path.dirname(beside)] if beside else []
        others = (
            os.path.join(root.path, *parts)
            for root in roots
            for one in software
            for parts in ((letter_folder(one), one), (one,))
        )
        # A name from the file under review must not lead out of the repository.
        inside = tuple(os.path.join(folder, "") for folder in [*own, *(root.path for root in roots)])
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in chain(own, others))
        return next((path for path in paths if path.startswith(inside) and self._exists(path)), None)

    def _exists(self, path: str) -> bool:
        return self._catalogue.exists(path)

    def read(self, path: str) -> bytes | None:
        """The content of a file that `find_file` found; None if it cannot be read or is over 64 MiB."""
        try:
            content = self._catalogue.read(path, _LARGEST_FILE + 1)
        except OSError:
            return None
        return content if len(content) <= _LARGEST_FILE else None

    def read_test_suite(self) -> bytes | None:
        """The source of upstream's easyconfig tests, if this is a checkout or a pull request brings them."""
        path = self._suite_path()
        return None if path is None else self.read(path)

    def _suite_path(self) -> str | None:
        """Outside a checkout, a pull request is laid over the top of the tree."""
        root = self._top
        tops = [root.removesuffix(os.path.join(os.sep, "easybuild", "easyconfigs")), root]
        return next(
            filter(self._exists, (os.path.join(top, "test", "easyconfigs", "easyconfigs.py") for top in tops)), None
        )

    def flake8_builtins(self, path: str) -> Collection[str] | None:
        """The names that `setup.cfg` lets flake8 take as given in a file. None outside a checkout that lists any."""
        top, found, _ = path.rpartition(os.path.join("easybuild", "easyconfigs", ""))
        return self._builtins_in(os.path.join(top, "setup.cfg")) if found and self.is_upstream else None

    @remembered
    def _builtins_in(self, path: str) -> Collection[str] | None:
        content = self.read(path)
        if content is None:
            return None
        import configparser

        settings = configparser.RawConfigParser(inline_comment_prefixes=("#",), strict=False)
        try:
            settings.read_string(content.decode(errors="replace"))
            return set(settings.get("flake8", "builtins").replace(",", " ").split())
        except configparser.Error:
            return None

    def is_in_tree(self, path: str) -> bool:
        """Whether a file lies in this repository's own folders. One that `port` writes elsewhere does not."""
        return is_within(path, self._top)

    def is_checked(self, entry: Entry) -> bool:
        """Whether it is among the files of this run, however the run is divided among batches, workers and caches.

        Ask it for two reasons only. Such a file gets findings of its own, so a fault in it need not be repeated in
        its users. And it may not have been merged, so it counts for less as a precedent than a file outside the run.
        """
        return self._catalogue.is_checked(entry.path)


def letter_folder(software: str) -> str:
    """The folder that holds the software's own, in upstream's layout."""
    letter = software[:1].lower()
    return letter if "a" <= letter <= "z" else "0"
