"""Which folder a file's name leads to. A run asks for a few hundred of many thousand names, so it bisects."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, compress, count

from ecreview.syntax.lazy import lazy

_VERSION = re.compile(r"-v?\d")


class SortedNames:
    """Names in order, each with the number of its folder. Of equal names, the one that counts comes first."""

    def __init__(self, names: Sequence[str], homes: Sequence[int], folders: Sequence[str], stems: str = "") -> None:
        self.names, self.homes, self._folders = names, homes, folders
        if stems:
            self.stems = stems

    @classmethod
    def of(cls, folders: Sequence[str], names: Iterable[Iterable[str]]) -> SortedNames:
        pairs = sorted((name, number) for number, own in enumerate(names) for name in own)
        return cls([name for name, _ in pairs], [number for _, number in pairs], folders)

    @classmethod
    def of_paths(cls, paths: Iterable[str]) -> SortedNames:
        places = [path.rpartition(os.sep) for path in paths]
        return cls.of([folder for folder, _, _ in places], ([name] for _, _, name in places))

    def path_of(self, name: str, hidden: Collection[str]) -> str | None:
        """The first that is not hidden."""
        names, index = self.names, bisect_left(self.names, name)
        while index < len(names) and names[index] == name:
            if (path := f"{self._folders[self.homes[index]]}{os.sep}{name}") not in hidden:
                return path
            index += 1
        return None

    def places_where(self, is_wanted: Callable[[str], object]) -> Sequence[int]:
        return list(compress(count(), map(is_wanted, self.names)))

    def at(self, places: Iterable[int]) -> list[tuple[str, str]]:
        """Those names, each with its path."""
        names, homes, folders = self.names, self.homes, self._folders
        return [(names[place], f"{folders[homes[place]]}/{names[place]}") for place in places]

    @lazy
    def stems(self) -> str:
        """For each software with an easyconfig, its stem, a null character and its name. Sorted, between slashes."""
        software = {software_of(name) for name in self.names if name[-3:] == ".eb"}
        return "/".join(sorted(f"{stem_of(name)}\0{name}" for name in software))

    @lazy
    def _stem_rows(self) -> list[str]:
        return self.stems.split("/")

    def software_with(self, stem: str) -> list[str]:
        rows = self._stem_rows
        return [row[len(stem) + 1 :] for row in rows[bisect_left(rows, f"{stem}\0") : bisect_left(rows, f"{stem}\1")]]

    def starting_with(self, start: str) -> Sequence[str]:
        return self.names[bisect_left(self.names, start) : bisect_left(self.names, f"{start}\U0010ffff")]


class Names:
    """The files at one moment. Earlier layers hide later ones, and each comes with the paths that are hidden in it."""

    def __init__(self, checked: SortedNames, layers: Sequence[tuple[SortedNames, Collection[str]]]) -> None:
        self._others = layers
        self._layers = [(names, hidden) for names, hidden in ((checked, ()), *layers) if names.names]
        self._hidden_names = {os.path.basename(path) for _, hidden in self._layers for path in hidden}
        self._paths: dict[str, str | None] = {}

    def path_of(self, name: str) -> str | None:
        if name in self._paths:
            return self._paths[name]
        path = None
        for names, hidden in self._layers:
            if path := names.path_of(name, hidden):
                break
        return self._paths.setdefault(name, path)

    def places_of(self, name: str) -> tuple[str | None, str | None]:
        """Its path in this run, and in a run of other files."""
        return self.path_of(name), next(filter(None, (one.path_of(name, hidden) for one, hidden in self._others)), None)

    def easyconfigs_at(self, places_in: Callable[[SortedNames], Sequence[int]]) -> dict[str, str]:
        """Paths by name, sorted. One pass is several times faster than bisecting for each."""
        found: dict[str, str] = {}
        for names, hidden in reversed(self._layers):
            pairs = reversed(names.at(places_in(names)))
            found.update([pair for pair in pairs if pair[0][-3:] == ".eb" and pair[1] not in hidden])
        self._paths.update(found)
        return dict(sorted(found.items()))

    def starting_with(self, start: str) -> list[str]:
        """Sorted."""
        found = dict.fromkeys(chain.from_iterable(names.starting_with(start) for names, _ in self._layers))
        return sorted(name for name in found if name not in self._hidden_names or self.path_of(name))

    def software_with(self, stem: str) -> list[str]:
        """Sorted."""
        found = sorted({one for names, _ in self._layers for one in names.software_with(stem)})
        return list(filter(self._has_easyconfig, found)) if self._hidden_names else found

    def _has_easyconfig(self, software: str) -> bool:
        return any(name.endswith(".eb") and software_of(name) == software for name in self.starting_with(software))

    def may_start_with(self, start: str) -> bool:
        """Hidden files count too."""
        for layer, _ in self._layers:
            if layer.names[bisect_left(layer.names, start) % len(layer.names)].startswith(start):
                return True
        return False


def software_of(file_name: str) -> str:
    """As far as the name of an easyconfig tells it."""
    return _VERSION.split(file_name, 1)[0]


def stem_of(software: str) -> str:
    """Without case and punctuation, and without `lib`, `py` or `python` at an end."""
    return re.sub(r"^(?:python|py|lib)|(?:python|py)$", "", re.sub(r"[-_.]", "", software.lower()))
