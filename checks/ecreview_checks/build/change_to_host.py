from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ecreview.api import Call, Command, CommandLine, Easyconfig, Finding, Fix, Severity, Word, rule
from ecreview_checks.build._signs import PROGRAMS, written_paths
from ecreview_checks.build._tools import own_arguments, tool_of
from ecreview_checks.build._wording import brief

_ROOT, _MANAGERS = PROGRAMS["become_root"], PROGRAMS["system_package_managers"]
_FOR_THE_USER = PROGRAMS["install_for_the_user"]
_SYSTEM_PATH = rf"/(?!var/tmp)(?:{'|'.join(PROGRAMS['system_folders'])})(?:/|$)"
_HOME = r"""["']?\$\{?HOME\b|~(?:/|$)"""
_NAMES_A_FOLDER = r"--(?:prefix|target|root|home|install-\w+|dry-run|help)\b|-t$"
_OTHER_PLACES = ("PYTHONUSERBASE", "PIP_PREFIX", "PIP_TARGET", "activate", "%(installdir)s/bin:")
_SIGNS = [
    *(*_ROOT, *_MANAGERS, *PROGRAMS["administer_the_host"], "--user", "install", "dpkg", "rpm", "chown", "HOME", "~"),
    *_FOR_THE_USER,
    *(f"/{folder}" for folder in PROGRAMS["system_folders"]),
]


@rule(Severity.ERROR, site=True, mentions=_SIGNS)
def change_to_host(command: Command) -> Iterator[Finding]:
    """A command needs root, or changes the machine outside the build and installation folders.

    EasyBuild runs as an ordinary user and installs each package in a folder of its own, `%(installdir)s`. Other
    software belongs in `dependencies`, and the module sets the search paths. So these are errors:

    - `sudo`, the system's package manager, `ldconfig`, and writing under `/usr`.
    - A `--prefix`, `PREFIX=` or `-DCMAKE_INSTALL_PREFIX` that names another place, and wins over the easyblock's. A
      system prefix under `DESTDIR=%(installdir)s` is fine.

    These are warnings:

    - Writing to the home folder, which only one user has: also by a `pip install` with no prefix, `poetry install`,
      `rustup` and their like.
    - A prefix in the build folder or in `/tmp`, a `DESTDIR` on top of the prefix, which nests one path in the other,
      and a `configure_cmd` for CMake that names no prefix.

    A fixed name in `/tmp`, which two builds or users would share, is a hint.

    The fixes drop `sudo` or `--user`, and remove or correct the prefix. They are unsafe, since the command changes.

    Bad:
        postinstallcmds = ['sudo cp demo /usr/local/bin']
    Bad:
        configopts = '--prefix=/usr/local --enable-shared'
    Good:
        configopts = '--enable-shared'
        postinstallcmds = ['cp demo %(installdir)s/bin']
    """
    arguments = own_arguments(command)
    if arguments and arguments[0] in _ROOT:
        yield _as_root(command, arguments)
    elif "--user" in arguments and command.step_call and tool_of(command.step_call) == "pip":
        flag = arguments[arguments.index("--user")]
        message = "`--user` installs in the home folder, and `pip` refuses it beside the easyblock's prefix. Remove it"
        yield Finding(flag, message, fix=Fix.unsafe("Remove `--user`", lambda: command.remove(flag)))
    for call in command.calls:
        if call.program in _ROOT:
            yield _as_root(command, call.words)
        elif fault := _fault(command, call) or _in_inner_shell(command, call):
            yield Finding(call, fault[0], severity=fault[1], yields_to="faulty-option")


@change_to_host.also(Severity.HINT, notable=True, mentions=["/tmp/"])
def fixed_temporary_file(command: Command) -> Iterator[Finding]:
    paths = (path for call in command.calls for path in written_paths(call))
    if path := next((one for one in paths if one.startswith("/tmp/") and one != "/tmp/" and "$" not in one), None):
        message = f"`{brief(path)}` is the same for every build and user. Work in `%(builddir)s`, or use `$(mktemp -d)`"
        yield Finding(path, message)


def _as_root(command: Command, words: Sequence[Word]) -> Finding:
    message = f"`{words[0]}` asks for root, which a build neither has nor needs"
    rest = CommandLine(" ".join(word.written for word in words[1:])).calls
    if rest and (fault := _fault(command, rest[0])):
        return Finding(command.locate(words[0].start, words[-1].end), f"{message}. {fault[0]}")
    if words[0] != "sudo" or (words[1:] and words[1].startswith("-")):
        return Finding(words[0], f"{message}. Run the command without it")
    return Finding(words[0], f"{message}. Drop it", fix=Fix.unsafe("Drop `sudo`", lambda: command.remove(words[0])))


def _in_inner_shell(command: Command, call: Call) -> tuple[str, Severity] | None:
    if call.program not in ("bash", "sh") or len(call.arguments) < 2 or call.arguments[0] != "-c":
        return None
    return next(filter(None, (_fault(command, inner) for inner in CommandLine(call.arguments[1]).calls)), None)


def _fault(command: Command, call: Call) -> tuple[str, Severity] | None:
    program, arguments = call.program, call.arguments
    if program in _ROOT:
        return f"`{program}` asks for root, which a build neither has nor needs. Drop it", Severity.ERROR
    if _installs_packages(call):
        advice = "Drop the command, and list what is needed in `dependencies` or `builddependencies`"
        return f"`{program}` changes the packages of the system. {advice}", Severity.ERROR
    if arguments[:1] and arguments[0] in _FOR_THE_USER.get(program, ()) and not _mentions(command, "_HOME=", " -l "):
        harm = f"`{program} {arguments[0]}` downloads, and installs outside this software's own folder"
        return f"{harm}. Drop it, and list what is needed as dependencies or extensions", Severity.WARNING
    # With an option, `ldconfig` only prints or works on one folder.
    is_aimed = program == "ldconfig" and any(re.match(r"-[a-zA-Z]*[nNprCV]|--", word) for word in arguments)
    is_for_root = program == "chown" and any(re.match(r"root\b(?![/.-])", word) for word in arguments)
    if (
        (is_for_root or program in PROGRAMS["administer_the_host"])
        and not is_aimed
        and not {"--help", "--version"} & set(arguments)
    ):
        return f"`{program}` changes the system, and needs root. Drop the command", Severity.ERROR
    for path in written_paths(call):
        if re.match(_SYSTEM_PATH, path):
            return f"`{brief(path)}` belongs to the system. Write to `%(installdir)s`", Severity.ERROR
        if re.match(_HOME, path.written) and not _mentions(command, "HOME="):
            advice = "Write to `%(installdir)s`, and set variables with `modextravars`"
            return f"`{brief(path)}` is there only for the user who ran the build. {advice}", Severity.WARNING
    return _python_install(command, call)


def _installs_packages(call: Call) -> bool:
    start = " ".join(call.arguments[:3])
    if call.program in ("dpkg", "rpm"):
        is_aimed = any(re.match("--(?:root|dbpath|instdir|prefix|relocate)", word) for word in call.arguments)
        return not is_aimed and re.match(r"-[iU]|--install\b", start) is not None
    return (
        call.program in _MANAGERS and re.search(r"\b(?:install|add|update|upgrade|build-dep)\b|-S", start) is not None
    )


def _python_install(command: Command, call: Call) -> tuple[str, Severity] | None:
    is_installer = tool_of(call) == "pip" or "setup.py" in call.arguments[:2]
    if not is_installer or "install" not in call.arguments or "/" in call.words[0]:
        return None
    if any(re.match(_NAMES_A_FOLDER, word) for word in call.arguments) or _mentions(command, *_OTHER_PLACES):
        return None
    easyconfig = command.setting and command.setting.section.easyconfig
    if "--user" in call.arguments:
        where = "the home folder"
    elif (
        easyconfig
        and easyconfig.dependency("Python")
        and not (call.end == len(command.text.rstrip()) and _mentions(command, "--prefix"))
    ):
        where = "Python's own installation or the home folder"
    elif easyconfig and easyconfig.knows_all_dependencies and not easyconfig.all_dependencies and _is_plain(easyconfig):
        where = "the system's Python or the home folder"
    else:
        return None  # the Python may be the software's own, or the prefix may follow in `installopts`
    advice = "Make the package a dependency or an extension, or pass `--prefix=%(installdir)s`"
    return f"`{brief(' '.join(call.words))}` installs in {where}. {advice}", Severity.WARNING


def _is_plain(easyconfig: Easyconfig) -> bool:
    """Whether it brings no Python of its own to `$PATH`."""
    is_copied = easyconfig.easyblock_name in ("Tarball", "MakeCp", "CmdCp", "ConfigureMake", "CMakeMake")
    return is_copied and "PATH=" not in easyconfig.source.text


def _mentions(command: Command, *texts: str) -> bool:
    """Anywhere in the file: another parameter may come before this one on the command line."""
    return any(text in command.source.text for text in texts)
