from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import (
    Easyconfig,
    Finding,
    Fix,
    Footer,
    FooterCall,
    Severity,
    footers_of,
    nearest,
    placed_text,
    rule,
    table,
)

_KNOWN = table("module_languages")
_SETTERS = ("setenv", "pushenv", "prepend_path", "append_path", "prepend-path", "append-path")
_EXAMPLES = {
    "Lua": '`setenv("NAME", "value")`, with `--` for comments',
    "Tcl": "`setenv NAME value`, with `#` for comments",
}
_COMMONEST = {
    "Lua": "`load`, `unload`, `setenv`, `prepend_path` or another of Lmod's functions",
    "Tcl": "`module`, `setenv`, `prepend-path` or another command for module files",
}
_FAILS = "so the module fails to load"


@rule(Severity.ERROR, site=True, notable=True, mentions=["footer"])
def module_footer(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`modluafooter` or `modtclfooter` is not valid in a module file, or is not needed.

    EasyBuild copies the text as it is, so a fault shows only when the module is loaded, after the build. A test build
    tries only the footer for its own syntax.

    - It is an error if the text does not parse, as with Tcl in the Lua footer, misspells a function, or gives `setenv`
      no value.
    - It is a warning to read a variable that is not set, to leave `$NAME` in a string of Lua's, or to call what only
      another language has, such as `swap`.
    - Any other function that Lmod lacks is a hint, since a site can register its own.
    - So is a footer that only sets variables, or adds folders of the installation to search paths. `modextravars` and
      `modextrapaths` do that for Lua and Tcl modules alike.

    The fixes mend a misspelling, or move to those parameters. They are unsafe: `modextrapaths` skips an empty folder.

    Bad:
        modluafooter = 'conflict oldtool'
    Bad:
        modluafooter = 'setenv("DEMO_DATA", pathJoin(root, "data"))'
    Good:
        modextravars = {'DEMO_DATA': '%(installdir)s/data'}
        modluafooter = 'conflict("oldtool")'
        modtclfooter = 'conflict oldtool'
    """
    for footer in footers_of(easyconfig):
        if footer.fault:
            reason, start = footer.fault
            message = f"This is no {footer.language} ({reason}), {_FAILS}. Write it like {_EXAMPLES[footer.language]}"
            yield Finding(footer.locate(start, start + 1), message)
        elif finding := next(_faults(footer), None):
            yield finding


def _faults(footer: Footer) -> Iterator[Finding]:
    is_open = any(call.name in ("source", "package", "require", "loadfile", "eval") for call in footer.calls)
    for call in footer.calls:
        if finding := _misused(footer, call) or (None if is_open else _unknown(footer, call)):
            yield finding
    for name, start, end in (*(() if is_open else footer.undefined), *footer.unexpanded):
        if any(call.name in _SETTERS and call.start < start < call.end for call in footer.calls):
            yield Finding(footer.locate(start, end), _unset(footer, name, start), severity=Severity.WARNING)


def _misused(footer: Footer, call: FooterCall) -> Finding | None:
    place = footer.locate(call.start, call.end)
    if call.name in _SETTERS and len(call.arguments) < 2:
        return Finding(place, f"`{call.name}` needs a name and a value as two arguments, {_FAILS}. Give it both")
    if call.name == "source" and footer.language == "Tcl" and footer.text.endswith((".sh", ".bash"), 0, call.end):
        return Finding(place, f"`source` reads a script as Tcl, {_FAILS}. Set its variables in `modextravars`")
    return None


def _unknown(footer: Footer, call: FooterCall) -> Finding | None:
    name, known = call.name, _KNOWN[footer.language]
    if name in known or name.partition(".")[0] in footer.defined or re.search("::|%", name):
        return None
    place = footer.locate(call.start, call.start + len(name))
    if footer.language == "Tcl" and not re.fullmatch(r"\w[\w-]*", name):
        return Finding(place, f"`{name}` is no command of Tcl, {_FAILS}. Write it like {_EXAMPLES['Tcl']}")
    last = name.rpartition(".")[2]
    meant = next((one for one in known if one in (last, f"os.{last}")), None) or nearest(name, known, 0.85)
    if meant:
        edits = placed_text(footer.setting.value).replace(call.start, call.start + len(name), meant)
        message = f"A module file has no `{name}`, {_FAILS}. Write `{meant}`"
        return Finding(place, message, fix=Fix.unsafe(f"Write `{meant}`", edits))
    advice = f"Use {_COMMONEST[footer.language]}"
    if footer.language == "Tcl" or name in _KNOWN["only_in_other_languages"]:
        return Finding(place, f"A module file has no `{name}`, {_FAILS}. {advice}", severity=Severity.WARNING)
    message = f"Lmod has no `{name}`, so the module loads only where a site's `SitePackage.lua` adds it. {advice}"
    return Finding(place, message, severity=Severity.HINT)


def _unset(footer: Footer, name: str, start: int) -> str:
    if footer.language == "Tcl":
        return f"Tcl has no variable `{name}`, {_FAILS}. For the environment's, write `$::env({name})`"
    if footer.text[start] == "$":
        meant = "root" if name == "root" else f'os.getenv("{name}")'
        return f"Lua does not expand `${name}` in a string. Write `{meant}`, and join it to the rest with `..`"
    return f"`{name}` is not set, so it is `nil`. Put text in quotes, and write `root` for the installation folder"
