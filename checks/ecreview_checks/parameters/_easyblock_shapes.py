"""The shapes of the generic easyblocks' lists, for wrong-type."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Value

_PAIR = "(['file'], 'folder')"


def findings(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("files_to_copy"):
        easyblock = setting.section.easyblock
        if easyblock and easyblock.is_a("MakeCp"):
            yield from _files_to_copy(setting.value)
    for setting in easyconfig.find("cmds_map"):
        if any(pair.type is not None and len(pair.items) != 2 for pair in setting.value.items):
            yield Finding(
                setting.value, "`cmds_map` takes pairs of a pattern and a command. Write `[('.*', 'command')]`"
            )
    for crate in easyconfig.items("crates"):
        if crate.type is not None and len(crate.items) not in (2, 4):
            message = f"{crate.brief} is not a crate. Write `('name', 'version')`, or add its repository and commit"
            yield Finding(crate, message, yields_to="missing-comma")
            break
    for setting in easyconfig.find("use_pip_extras"):
        if (text := setting.value.text or "") and (extras := re.fullmatch(r"[\w.-]*\[(.+)\]", text)):
            message = f"EasyBuild puts `use_pip_extras` in brackets itself, so pip gets `[{text}]`. Write `{extras[1]}`"
            fix = Fix.unsafe("Drop the brackets", setting.value.replace_with_string(extras[1]))
            yield Finding(setting.value, message, fix=fix)


def _files_to_copy(value: Value) -> Iterator[Finding]:
    if len(value.items) == 2 and [one.type for one in value.items] == [list, str] and value.is_literal:
        pair = f"({value.code[1:-1].strip().rstrip(',')})"
        fix = Fix.unsafe("Make it a list of one pair", [] if "\n" in value.code else value.replace(f"[{pair}]"))
        yield Finding(value, f"`files_to_copy` takes a list of pairs. Write `[{_PAIR}]`", fix=fix)
        return
    for item in (one for one in value.items if not _is_copyable(one)):
        is_bare = item.type is tuple and [one.type for one in item.items] == [str, str]
        fix = Fix.unsafe("Put the file in a list", item.items[0].replace(f"[{item.items[0].code}]") if is_bare else [])
        yield Finding(item, f"`MakeCp` refuses {item.brief}. Write a name, or a tuple such as `{_PAIR}`", fix=fix)


def _is_copyable(item: Value) -> bool:
    if item.type is not tuple or len(item.items) != 2:
        return item.type in (str, None)
    files, folder = item.items
    return files.type in (list, None) and folder.type in (str, None)
