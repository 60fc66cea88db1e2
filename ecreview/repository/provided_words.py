"""The words by which the index finds the files that may install or import a name, or list one."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ecreview.repository.mentions import HAS_PARTS, package_words
from ecreview.repository.packages import bare_imports

COMPUTED = "*"
"""A word of each file that computes such a name, so that only parsing tells."""

_NAME = r"""['"]([A-Za-z0-9][\w+.:-]{0,80})['"]"""
# Repeats are bounded, so that no file takes quadratic time.
_DEPENDENCIES = r"(?m)^\w{0,8}dependencies *\+?= *\[[^\[\]]*\]"
# The first of a tuple, or a bare item of a list.
_PART = rf"[(\[,\n][ \t]{{0,40}}{_NAME}(?=\s{{0,40}}[,\]\n#])"
_FIELD = r"[^,\n]{1,80}"
# A tuple that starts with something else, or a list that is not written out.
_COMPUTED_PART = (
    rf"(?m)(?:^[ \t]*|\[|append\()\((?!(?:name|{_NAME}),){_FIELD},{_FIELD}(?:, *\{{|\)(?:,?$|[\])]|, \(| for ))"
    r"""|^(?:exts_list|components) *\+?=(?! *\[\s*[('"#\]])"""
)
_MODULENAME = r"""modulename['"]?\]? *[:=]\s*(?=(.{0,120}))"""
_PLAIN_MODULENAME = rf"""(?:{_NAME}|False|None|name|['"]%\(name(?:lower)?\)s['"])\s*(?:[,}}#)]|$)"""


def word_for(name: str) -> str:
    """The same for all spellings of a name. Of a dotted one, only the start counts, and of Perl's all."""
    return re.sub(r"[^a-z0-9+]", "", name.lower().partition(".")[0])


def provided_words(content: bytes) -> Iterable[bytes]:
    text, names, is_computed = content.decode(errors="replace"), [], False
    if any(word in text for word in HAS_PARTS):
        lists = re.sub(_DEPENDENCIES, "", text)
        names += re.findall(_PART, lists)
        is_computed = bool(re.search(_COMPUTED_PART, lists))
    for written in re.findall(_MODULENAME, text) if "modulename" in text else ():
        plain = re.match(_PLAIN_MODULENAME, written)
        names += [plain[1]] if plain and plain[1] else []
        is_computed |= not plain
    if "import " in text:
        own = re.search(rf"(?m)^name = {_NAME}", text)
        name = own[1] if own else ""
        filled = text.replace("%(name)s", name).replace("%(namelower)s", name.lower())
        names += bare_imports(filled)
        is_computed |= bool(re.search(r"import [\w.]{0,80}%\(", filled))
    # `ruamel.yaml` may be asked for as `ruamel-yaml`.
    words = {word_for(spelling) for name in set(names) for spelling in (name, name.replace(".", ""))}
    return [word.encode() for word in sorted(words | {COMPUTED} if is_computed else words) if word]


def listed_words(content: bytes) -> Iterable[bytes]:
    """The names of its dependencies, also where they are keys, as under `multi_deps`."""
    keys = re.findall(rb"""['"]([\w+.-]{1,48})['"]\s*:""", content) if b"multi_deps" in content else ()
    return [*package_words(content), *keys]
