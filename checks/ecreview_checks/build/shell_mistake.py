from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Command, Easyconfig, Finding, Fix, PlacedText, Severity, placed_text, rule

_TEMPLATE = r"%\((?:install_?dir|build_?dir|start_dir)\)s"
_FOLDER = r"(?:bin|lib(?:32|64|exec)?|include|share|etc|src|cmake|data)\b"
_GLUED = re.compile(
    rf"({_TEMPLATE}|\$\{{EBROOT\w+\}})([A-Za-z][\w.-]*|%\(name(?:lower)?\)s)|(\$EBROOT[A-Z0-9_]+)({_FOLDER})"
)


@rule(Severity.ERROR, site=True, mentions=["dir)s", "EBROOT"])
def shell_mistake(easyconfig: Easyconfig) -> Iterator[Finding]:
    r"""The shell does something else with a command than is meant.

    These are errors:

    - A slash is missing after `%(installdir)s`, `%(builddir)s`, `%(start_dir)s` or an `$EBROOT...` variable.
    - A variable has lost its `$`, or is written as `$(CC)`, which for the shell runs a program called `CC`.
    - An unquoted `;` in a CMake list, or an `&&` or a line break between two options, ends the command. So too an `&&`
      with no command on one side, a `$` that was copied from a prompt, and Docker's `RUN`.
    - A script is run without `./`, or from an archive that `Binary` does not unpack.
    - `sed` gets a path between the slashes of `s/old/new/`, or the `-i ''` of macOS.

    These are warnings:

    - A single `&` runs a command in the background, so that nothing waits for it or sees it fail.
    - A command writes a script, and the build's shell expands `$@`, `$HOME` or the like, which are meant for that
      script.
    - A `cd` or an `export` is expected to last, but each step and each item of a list runs in a shell of its own.
      A `PREFIX=... &&` without `export` does not reach the next program.
    - Quotes are missing, so that `CFLAGS=$CFLAGS` falls apart into several words, or single ones keep `$EBROOT...` as
      it is.
    - A relative path starts elsewhere: `postinstallcmds` run in the build folder, and CMake and Meson in an empty one.
    - A link leads from the installation into the build folder, which is deleted.
    - A file is put into a folder of the installation that nothing has made: `cp demo %(installdir)s/bin` then makes a
      file called `bin`. The rule speaks only where it can follow everything that has been installed so far.

    A `module load`, or a `source` of a script under `/opt`, is a hint. EasyBuild neither installs that software nor
    loads it for users, so list it as a dependency. So is a `chmod -R` that makes every installed file executable, or
    writable for all.

    The fixes are unsafe, since the command changes.

    Bad:
        configopts = '--with-zlib=EBROOTZLIB --datadir=%(installdir)sshare'
    Bad:
        postinstallcmds = ['cd %(installdir)s', 'echo "java -jar demo.jar $@" > demo']
    Good:
        configopts = '--with-zlib=$EBROOTZLIB --datadir=%(installdir)s/share'
        postinstallcmds = [r'cd %(installdir)s && echo "java -jar demo.jar \$@" > demo']
    """
    ends_in_slash = (easyconfig.text("start_dir") or "").endswith("/")
    for _, value, text in easyconfig.strings:
        if ("dir)s" in text or "EBROOT" in text) and _GLUED.search(text):
            yield from _findings(placed_text(value), but="%(start_dir)s" if ends_in_slash else "")


@shell_mistake.also(Severity.ERROR, site=True, mentions=["dir)s", "EBROOT"])
def glued_in_python(command: Command) -> Iterator[Finding]:
    if command.setting is None:
        yield from _findings(command.placed, but="")


def _findings(placed: PlacedText, but: str) -> Iterator[Finding]:
    for match in _GLUED.finditer(placed.text):
        folder, rest = filter(None, match.groups())
        if folder == but:
            continue
        if len(rest) == 1:  # more likely a slip of the finger than a folder
            message = f"`{folder}` runs into `{rest}`. Remove the letter, or put a slash before it"
            yield Finding(placed.locate(*match.span()), message, yields_to="undeclared-ebroot")
        else:
            message = f"`{folder}` does not end in a slash, so it runs into `{rest}`. Write `{folder}/{rest}`"
            fix = Fix.unsafe("Add the slash", placed.insert(match.start() + len(folder), "/"))
            yield Finding(placed.locate(*match.span()), message, fix=fix, yields_to="undeclared-ebroot")
