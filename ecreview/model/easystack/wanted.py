"""Which file `eb` looks for when an entry's turn comes, and where."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecreview.model.easystack.values import YamlValue
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

_FETCHING = ("from-pr", "from-commit")
# Left for a script to fill in before `eb` sees the file.
_PLACEHOLDER = r"[${}<>@~%]"


class WantedFile(NamedTuple):
    """The easyconfig that an entry asks `eb` to find on disk."""

    span: Span
    """The name as it is written, without its quotes."""
    path: str
    """With `.eb`, which `eb` adds if it is left out. Only a name with no folder is looked for on the robot path."""
    search_paths: Sequence[str]
    """The folders that the options `robot` and `robot-paths` name."""
    searches_default: bool
    """False if `robot-paths` takes the place of the default, as it does without an empty element."""
    searches_archive: bool
    """Whether it has the option `consider-archived-easyconfigs`."""
    is_tweaked: bool
    """Whether a `try-*` option makes another easyconfig of this one, which must exist all the same."""

    def rename(self, source: SourceFile, path: str) -> list[Edit]:
        """Write another path, without `.eb` if this one is so. No edits where YAML would need quotes or escapes."""
        written = source[self.span]
        if self.path not in (written, f"{written}.eb") or not re.fullmatch(r"[\w./][\w./+-]*", path):
            return []
        is_bare = written != self.path and not re.search(r"(?i)\.(?:eb\w|e[a-z]?|[a-z]b|be|ya?ml)$", written)
        return [Edit(self.span, path.removesuffix(".eb") if is_bare else path)]


def wanted_files(source: SourceFile, items: Sequence[YamlValue]) -> Iterator[WantedFile]:
    for item, following in zip(items, [*items[1:], None]):
        name, options = _name_of(item), _options_of(item)
        if options is None or not isinstance(path := name.plain, str) or re.search(rf"\.eb\s+\S|{_PLACEHOLDER}", path):
            continue
        # Options that have slipped into an entry of their own may be the ones that fetch this file.
        if path == "options" or (following and _name_of(following).text == "options"):
            continue
        if any(map(_may_fetch, options)):
            continue
        start = source.text.find(path, *name.span)
        added, replacing = (_folders(options.get(one)) for one in ("robot", "robot-paths"))
        archive = options.get("consider-archived-easyconfigs")
        yield WantedFile(
            name.span if start < 0 else Span(start, start + len(path)),
            path.removesuffix(".eb") + ".eb",
            [one for one in (*added, *replacing) if one],
            not replacing or "" in replacing or any("%(DEFAULT_ROBOT_PATHS)s" in one for one in replacing),
            archive is not None and archive.plain is not False,
            any(one.startswith("try-") for one in options),
        )


def _name_of(item: YamlValue) -> YamlValue:
    return item.pairs[0][0] if item.pairs else item


def _options_of(item: YamlValue) -> Mapping[str, YamlValue] | None:
    """None if the entry is not in the shape that `eb` reads, so that it is open which options were meant."""
    if not item.pairs:
        return {}
    body = item.pairs[0][1]
    options = body.get("options") or body._replace(pairs=None)
    has_strays = len(item.pairs) > 1 or any(key.text != "options" for key, _ in body.pairs or ())
    if has_strays or options.plain or options.items:
        return None
    return {name.text or "": value for name, value in options.pairs or ()}


def _may_fetch(option: str) -> bool:
    """`eb` accepts the start of an option's name. One that is misspelt is meant to fetch the file too."""
    import difflib

    name = option.lstrip("-").replace("_", "-")
    return name.startswith("from-") or bool(difflib.get_close_matches(name[:30], _FETCHING, 1, 0.8))


def _folders(value: YamlValue | None) -> list[str]:
    if value is not None and value.items:
        return [one.text or "" for one in value.items]
    return value.plain.split(":") if value is not None and isinstance(value.plain, str) else []
