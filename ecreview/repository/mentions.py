"""Which files may have a word, such as the name of a dependency, told without parsing them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from ecreview.knowledge.facts import Knowledge
from ecreview.model.easyconfig.uses import possible_names
from ecreview.repository.index import Index, WordsIn
from ecreview.storage.cache import Cache, digest
from ecreview.storage.files import Files
from ecreview.storage.memory import Fact, note
from ecreview.syntax.lazy import lazy

# A short string that opens a tuple or a list, or is assigned: wherever the name of a dependency can be written.
# A tuple with a dict in third place is an extension.
_WORD = rb"""[(\[=:]\s*['"]([\w+.-]{1,48})['"](?!, '[^']*', \{)"""
HAS_PARTS = ("exts_list", "components")
"""These count as words of a file that names them anywhere."""
_QUESTIONS_WORTH_AN_INDEX = 60
_FEW_LINES = 10


def package_words(content: bytes) -> Iterable[bytes]:
    return [*re.findall(_WORD, content), *filter(content.__contains__, map(str.encode, HAS_PARTS))]


def download_words(content: bytes) -> Iterable[bytes]:
    """The extensions and crates that a file downloads, as `name-version`."""
    extensions = re.findall(rb"""\(['"]([\w+.:-]{1,80})['"], ['"]([\w+.-]{1,48})['"], \{""", content)
    return [*map(b"-".join, extensions), *(name for name, _ in crate_digests(content))]


def crate_digests(content: bytes) -> list[tuple[bytes, bytes]]:
    """What looks like a crate's name and version, with its digest: as `eb --inject-checksums` writes them."""
    pattern = rb"""\{['"]([\w+.-]{1,120})\.tar\.gz['"]:\s+['"]([0-9a-f]{64})"""
    return re.findall(pattern, content) if b"crates" in content else []


USUAL_WORDS: tuple[WordsIn, ...] = (package_words, download_words, possible_names)
"""The kinds that a check asks for. A stored result knows whether a changed file still has the same of these."""
ANY_WORD: Fact = ("word", "")
"""Stands in for the words of any other kind."""


ALL_FILES, SYSTEM_FILES = "", "system"
"""Two groups. Any other is a pattern that the names of its files hold."""


def membership(group: str, knowledge: Knowledge) -> Callable[[str], object]:
    """Whether a file's name is of the group. One of the system's names no toolchain after its first dash."""
    if group != SYSTEM_FILES:
        return re.compile(group).search if group else bool
    words = {name.rpartition("-")[2] for name in knowledge.toolchain_names}
    # The first two tests settle nine names in ten, and sooner.
    return lambda name: "-GCCcore-" not in name and "-foss-" not in name and words.isdisjoint(name.split("-")[1:])


def word_fact(group: str, word: str) -> Fact:
    return "word", f"{group} {word}"


class Members(NamedTuple):
    """The files of a group. Each function takes or gives their names."""

    group: str
    takes: Callable[[str], object]
    path_of: Callable[[str], str | None]
    paths: Callable[[], dict[str, str]]


class Mentions:
    """The words in a group of files. Collecting them costs a tenth of a summary, and they are cached file by file."""

    def __init__(
        self,
        key: object,
        members: Members,
        files: Files,
        index: Index,
        cache: Cache,
        words_in: WordsIn,
    ) -> None:
        self._name = "words-" + digest(key, members.group, words_in.__name__, cache.own_code_stamp("repository"))
        self._members = members
        self._files = files
        self._index = index
        self._cache = cache
        self._words_in = words_in
        self._questions = 0

    def files_with(self, word: str) -> Iterator[str]:
        """The names of the files that have the word. That one loses it is no fact: note those whose loss would matter.

        Those in the cache come first, so a caller that stops early does not pay for looking at every file.
        """
        note(word_fact(self._members.group, word))
        if self._words_in not in USUAL_WORDS:
            note(ANY_WORD)
        return self._files_with(word)

    def _files_with(self, word: str) -> Iterator[str]:
        self._questions += 1
        if self._questions > _QUESTIONS_WORTH_AN_INDEX:
            yield from self._by_word.get(word, ())
            return
        needle = f" {word} "
        remembered = set()
        for name, line in self._saved_with(needle):
            if (path := self._members.path_of(name)) and needle in self._line(path, line):
                remembered.add(name)
                yield name
        yield from [name for name, line in self._changed.items() if needle in line and name not in remembered]

    def words(self) -> Collection[str]:
        return {word for line in self._current().values() for word in line.split()[1:]}

    def refresh(self, name: str, path: str | None) -> set[Fact]:
        """The file of this name has changed, lies at another path or is gone. Returns the words that it has gained."""
        self._questions = 0  # in an editor they never end, and few come between two changes
        if not self._members.takes(name):
            return set()
        if "_paths" not in vars(self):  # nobody has had all files with a word
            return set()
        changed = vars(self).get("_changed", {})
        old = (changed.pop(name, None) or self._saved.get(name, "")) if self._paths.pop(name, None) else ""
        new = ""
        if path is not None:
            self._paths[name] = path
            changed[name] = new = self._line(path, "")
        before, after = set(old.split()[1:]), set(new.split()[1:])
        if before != after:
            vars(self).pop("_by_word", None)
        return {word_fact(self._members.group, word) for word in after - before}

    @lazy
    def _paths(self) -> dict[str, str]:
        """Of the group's files, by name."""
        return self._members.paths()

    @lazy
    def _by_word(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, line in self._current().items():
            for word in line.split()[1:]:
                found.setdefault(word, []).append(name)
        return found

    def _saved_with(self, needle: str) -> Iterator[tuple[str, str]]:
        text, offset = self._saved_text, 0
        while (offset := text.find(needle, offset) + 1) > 0:
            name_end = text.rfind("\0", 0, offset)
            yield text[text.rfind("\0", 0, name_end) + 1 : name_end], text[name_end + 1 : offset + len(needle) - 1]

    @lazy
    def _saved_text(self) -> str:
        """Names and their lines, in turns."""
        return self._cache.load(self._name) or ""

    @lazy
    def _saved(self) -> dict[str, str]:
        fields = self._saved_text.split("\0")
        return dict(zip(fields[::2], fields[1::2]))

    @lazy
    def _changed(self) -> dict[str, str]:
        saved = self._saved
        stamps = zip(self._paths, self._files.stamps_of(self._paths.values()))
        doubtful = [name for name, stamp in stamps if not saved.get(name, "").startswith(f"{stamp} ") or not stamp]
        lines = ((name, self._line(self._paths[name], "")) for name in doubtful)
        self._changed = {name: line for name, line in lines if line != saved.get(name)}
        # A few lines are quicker to collect again than all are to store.
        if len(self._changed) + len(saved.keys() - self._paths.keys()) > _FEW_LINES or not saved:
            self._cache.store(self._name, "\0".join(field for item in self._current().items() for field in item))
        return self._changed

    def _current(self) -> dict[str, str]:
        return {name: self._changed.get(name) or self._saved[name] for name in self._paths}

    def _line(self, path: str, saved: str) -> str:
        """The file's stamp and its words, each followed by a space."""
        stamp = self._files.stamp(path)
        if stamp and saved.startswith(f"{stamp} "):
            return saved
        return f"{stamp} {self._index.words(path, self._words_in)} "
