from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Edit, Finding, Fix, Setting, Severity, SourceFile, Span, String, rule
from ecreview_checks.build._commas import missing_commas
from ecreview_checks.build._fragments import brief, fragments, insertion, inside, is_one_plain_literal
from ecreview_checks.build._seams import Seam, faulty_seams
from ecreview_checks.build._shell import STANDALONE_PROGRAMS, last_command, scan

# What EasyBuild puts after each prefix.
_COMMAND_AFTER = {
    "preconfigopts": "configure_cmd",
    "prebuildopts": "build_cmd",
    "pretestopts": "test_cmd",
    "preinstallopts": "install_cmd",
}
_LAUNCHERS = ("sh", "bash", "env", "xargs")
# Programs that are no wrappers. Any other may run its arguments, as `env`, `xvfb-run` and `mpirun` do.
_NO_WRAPPER = (
    r"\.|source|done|fi|esac|ulimit|module|cat|tar|unzip|gunzip|patch|patchelf|dos2unix|git|grep|awk|make|cmake|ninja"
    r"|find|qmake|perl|aclocal|libtoolize|auto(?:re)?conf|automake|autoheader|autoupdate"
    r"|(?:.*/)?(?:autogen|bootstrap|buildconf|configure|reconf)(?:\.\w+)?"
)


@rule(Severity.ERROR, site=True)
def glued_options(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Parts of a command line run into each other: a space, an `&&` or a closing quote is missing.

    `+=` and adjacent strings add no space, so `--with-x` and `--with-y` become `--with-x--with-y`, which many build
    systems accept with a warning at most. EasyBuild puts `preconfigopts` and its kin right before its own command, so
    without a closing `&&` that command becomes an argument of the last one and never runs.

    A `VAR=value` prefix and a wrapper such as `env` or `xvfb-run` need no `&&`. Pieces that make up one word, such as
    a path or a `sed` script, are fine.

    The fixes add what is missing. They are unsafe, since the command changes.

    Bad:
        preconfigopts = 'autoreconf -i'

        configopts = '--enable-shared'
        configopts += '--without-x'
    Good:
        preconfigopts = 'autoreconf -i && '

        configopts = '--enable-shared '
        configopts += '--without-x'
    """
    found: dict[Span, Finding] = {}  # one helper or default may feed many settings
    for string in easyconfig.commands:
        for finding in _check(easyconfig, string):
            found.setdefault(finding.span, finding)
    if found:
        for gap in missing_commas(easyconfig):
            found.pop(gap.left.span, None)
    yield from found.values()


def _check(easyconfig: Easyconfig, string: String) -> Iterator[Finding]:
    setting, value, text = string
    source = easyconfig.source
    if quote := _unclosed_quote(text):
        if _is_known_parameter(setting) and not _closes_in_another_parameter(easyconfig, string):
            place = f"before `{brief(quote[1:])}` in" if quote[1:].strip() else "at the end of"
            message = f"The `{quote[0]}` {place} `{setting.spelling}` has no partner. Add that, or remove this one"
            yield Finding(next(reversed(value.find(quote[:12])), value.span), message)
        return
    if not is_one_plain_literal(value):
        yield from (_seam_finding(source, seam) for seam in faulty_seams(source, list(fragments(source, value))))
    if setting.name in _COMMAND_AFTER and (command := _unclosed_command(setting, text)):
        last = [fragment for fragment in fragments(source, value) if fragment.text.strip()][-1]
        closing = "&& " if last.text.endswith(" ") else " && "
        edits = insertion(source, inside(source, last.span).end, closing) if last.is_token else []
        message = (
            f"`{setting.spelling}` ends in `{brief(command)}`, "
            "so EasyBuild's own command becomes an argument of that. End it with `&&`"
        )
        yield Finding(last, message, fix=Fix.unsafe("Add `&&`", edits))


def _seam_finding(source: SourceFile, seam: Seam) -> Finding:
    left, right = seam.left, seam.right
    before, after = brief(seam.before, keep_end=True), brief(right.text.split()[0])
    if seam.missing == "&&":
        title, text = "Add `&&`", "&& " if left.text.endswith(" ") else " && "
        message = f"`{after}` starts a new command, but becomes an argument of `{before}`. Put `&&` between them"
    else:
        title, text = "Add a space", " "
        message = f"`{before}` and `{after}` are joined with no space, and become one word. Add a space"
    edits: list[Edit] = []
    if left.is_token:
        edits = insertion(source, inside(source, left.span).end, text)
    if right.is_token and not edits:
        edits = insertion(source, inside(source, right.span).start, text)
    # The line with the `+=` is the one that a change adds, and where people look.
    is_added = "+=" in source.text[left.span.end : right.span.start]
    return Finding(left if left.is_token and not is_added else right, message, fix=Fix.unsafe(title, edits))


def _unclosed_quote(text: str) -> str | None:
    """The text from a quote that is never closed."""
    if text.count("'") % 2 == 0 and text.count('"') % 2 == 0:
        return None
    opened = scan(text).unclosed
    # Quotes mean nothing in a comment or a here-document, and `$'...'` has escapes of its own.
    if opened is None or opened.text not in "'\"" or re.search(r"<<|(?:^|\s)#|\$'\S*\\'", text):
        return None
    return text[opened.start :]


def _is_known_parameter(setting: Setting) -> bool:
    """Anything else is a helper without its prefix, and may be only the start of a string."""
    easyblock = setting.section.easyblock or setting.section.easyconfig.easyblock
    known = setting.section.easyconfig.knowledge.parameters
    return setting.name in known or (easyblock is not None and setting.name in easyblock.options)


def _closes_in_another_parameter(easyconfig: Easyconfig, string: String) -> bool:
    """`prebuildopts = 'sh -c "'` with `buildopts = '"'` wraps EasyBuild's command."""
    name, section = string.setting.name, string.setting.section
    if not name.endswith("opts"):
        return False
    partner = section.get(name[3:] if name.startswith("pre") else f"pre{name}")
    return partner is not None and any(_unclosed_quote(text) for _, text in partner.strings())


def _unclosed_command(setting: Setting, text: str) -> str | None:
    if text.rstrip().endswith(("&&", ";")) or not _is_followed_by_a_command(setting):
        return None
    command = last_command(text)
    names = [word.text for word in command]
    if not command or any(name.startswith("#") for name in names):  # which is a way to switch the command off
        return None
    program = next((word.text for word in command if word.text not in _LAUNCHERS and not word.is_assignment), "")
    writes_a_file = program in ("echo", "printf") and any(name.startswith(">") for name in names)
    if not (writes_a_file or program in STANDALONE_PROGRAMS or re.fullmatch(_NO_WRAPPER, program)):
        return None
    return text[command[0].start :].strip()


def _is_followed_by_a_command(setting: Setting) -> bool:
    section = setting.section
    easyblock = section.easyblock if section.name else section.easyconfig.easyblock
    if easyblock is None or (setting.name == "preinstallopts" and easyblock.is_a("Tarball")):
        return False
    if setting.name == "preconfigopts" and easyblock.name in ("PythonPackage", "PythonBundle"):
        return False  # they have no configure command
    own = section.text(_COMMAND_AFTER[setting.name])
    return not own or re.match(r"\s*(?:$|[#;&|])", own) is None
