from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from ecreview.api import Edit, Finding, Fix, PythonFile, Repository, Severity, literals_in, rule
from ecreview_checks.hooks._keys import Mismatch, impossible_name, misspelt_name
from ecreview_checks.hooks._software import is_software

# Looking for a misspelling takes milliseconds each.
_MOST_KEYS = 2000


@rule(Severity.ERROR, site=True)
def dead_dispatch_key(file: PythonFile, repository: Repository) -> Iterator[Finding]:
    """An entry of a hook file's table never takes effect: its key cannot match the software's name, or comes twice.

    Python says nothing of either, and the software is built without the hook. The rule follows each look-up by
    `ec.name`, `self.name` or `ec['name']` to its keys: in dicts, lists and sets however they are filled, in tuples of
    name and version, and in plain comparisons.

    It is an error if the key cannot be a name: it has a stray blank, is two strings with no comma between them, is in
    another case than `.lower()` gives, or is no tuple where one is looked up. It is a warning if the repository has the
    name in another case or one slip of the finger away, or if the key holds a version. Any other name is taken for the
    site's own software. Extensions count in the hooks that get them, and components in all.

    A key that a dict has twice is an error, or a hint if the values are the same. One that overrides an entry by `**`,
    `update` or an assignment is a warning, unless that is conditional or builds on the old value, or the old entry is
    still used elsewhere.

    The fix writes the name or adds the comma. It is unsafe, since the entry then takes effect.

    Bad (hooks.py):
        EXTRA_OPTIONS = {'Openmpi': '--with-slurm'}

        def pre_configure_hook(self, *args, **kwargs):
            self.cfg.update('configopts', EXTRA_OPTIONS.get(self.name, ''))
    Good (hooks.py):
        EXTRA_OPTIONS = {'OpenMPI': '--with-slurm'}

        def pre_configure_hook(self, *args, **kwargs):
            self.cfg.update('configopts', EXTRA_OPTIONS.get(self.name, ''))
    """
    keys = file.name_keys[:_MOST_KEYS] if file.is_hook_file else []
    for key in keys:
        faults = [
            _wrong_shape(file, key.node, lookup.fields, is_tuple=lookup.is_tuple)
            or _wrong_name(
                file,
                repository,
                _name_in(key.node, lookup.fields),
                lookup.case,
                key.reached_from,
                key.synonyms,
                key.neighbours,
            )
            for lookup in sorted(key.lookups)
        ]
        if all(faults) and faults[0]:
            yield faults[0]


@dead_dispatch_key.also(Severity.ERROR, site=True)
def repeated_key(file: PythonFile) -> Iterator[Finding]:
    for key in file.repeated_keys if file.is_hook_file else ():
        name, line = file.source[key.span].strip("'\""), file.source.line_of(key.hidden.start)
        if key.is_same_value:
            yield Finding(key, f"`{name}` has the same entry on line {line}. Keep one", severity=Severity.HINT)
            continue
        message = (
            f"`{name}` is a key on line {line} already, and that entry never takes effect. "
            "Merge the two, or delete the one that is not meant"
        )
        yield Finding(key, message, severity=None if key.is_in_one_display else Severity.WARNING)


def _name_in(key: ast.expr, fields: Sequence[str]) -> ast.expr:
    return key.elts[fields.index("name")] if isinstance(key, ast.Tuple) else key


def _wrong_shape(file: PythonFile, key: ast.expr, fields: Sequence[str], *, is_tuple: bool) -> Finding | None:
    span, parts = file.source.span_of(key), key.elts if isinstance(key, ast.Tuple) else []
    start = f"`{' '.join(file.code(key).split())}` never matches"
    if not is_tuple:
        advice = "Give each name an entry of its own, and test a version by itself"
        return Finding(span, f"{start}: the table is looked into by the name alone. {advice}") if parts else None
    if len(parts) != len(fields):
        shape = ", ".join(field or "..." for field in fields)
        return Finding(span, f"{start}: what is looked up is a tuple. Write the key as `({shape})`")
    texts = {field: file.literal_text(part) or "" for field, part in zip(fields, parts)}
    if re.match(r"[0-9]+\.[0-9]", texts["name"]) and texts.get("version", "")[:1].isalpha():
        return Finding(span, f"{start}: the name and the version are looked up the other way round. Swap them")
    for field, part in zip(fields, parts):
        if field == "version" and isinstance(part, ast.Constant) and type(part.value) in (int, float):
            place, quoted = file.source.span_of(part), file.source.quote(file.code(part))
            fix = Fix.unsafe(f"Write `{quoted}`", [Edit(place, quoted)])
            return Finding(place, f"{start}: a version is a string. Write `{quoted}`", fix=fix)
    return None


def _wrong_name(
    file: PythonFile,
    repository: Repository,
    node: ast.expr,
    case: str,
    hooks: Collection[str],
    synonyms: Collection[str],
    neighbours: Collection[str],
) -> Finding | None:
    node = file.resolve(node)
    if (text := file.literal_text(node)) is None:
        return None
    span = file.source.span_of(node)
    literals = literals_in(file.source, span)
    if len(literals) > 1 and not is_software(repository, text):
        return _glued(file, node)
    mismatch = impossible_name(repository, text, case) or misspelt_name(repository, text, case, hooks)
    # Where the right spelling leads to the same thing, the other one is there just in case.
    if mismatch is None or mismatch.meant in synonyms:
        return None
    meant = mismatch.meant if mismatch.meant not in neighbours else None
    fix = Fix.unsafe(f"Write `{meant}`", [Edit(literals[0].inside, meant)]) if meant and len(literals) == 1 else None
    return Finding(span, _message(text, mismatch, meant), fix=fix, severity=mismatch.severity)


def _message(text: str, mismatch: Mismatch, meant: str | None) -> str:
    advice = f". Write `{meant}`" if meant else ""
    if mismatch.meant and not meant:
        advice = f". Merge it with the entry for `{mismatch.meant}`"
    return f"`{text!r}` never matches: {mismatch.reason}{advice}"


def _glued(file: PythonFile, node: ast.expr) -> Finding:
    literals = literals_in(file.source, file.source.span_of(node))
    first, second = (file.source[one.inside] for one in literals[:2])
    holder = file.parent(node)
    is_item = isinstance(holder, (ast.List, ast.Set)) or (isinstance(holder, ast.Tuple) and not _is_key(file, holder))
    advice = "Add the comma" if is_item else "Give each an entry of its own"
    edits = [Edit.insert(one.span.end, ",") for one in literals[:-1]] if is_item else []
    message = f"No comma follows `{first}`, so it and `{second}` become one name, which never matches. {advice}"
    return Finding(file.source.span_of(node), message, fix=Fix.unsafe("Add the comma", edits))


def _is_key(file: PythonFile, node: ast.Tuple) -> bool:
    return any(key.node is node for key in file.name_keys)
