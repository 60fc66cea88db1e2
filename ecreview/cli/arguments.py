"""The command line's grammar. It uses argparse, since importing click would add a tenth to a small run."""

from __future__ import annotations

import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from ecreview import UserError, __version__
from ecreview.engine.settings import PROFILES
from ecreview.engine.spelling import did_you_mean

COMMANDS = {
    "check": "Review files or folders; by default the current folder.",
    "rules": "List the rules, or those of a family, or print one rule's page.",
    "show": "Print what each easyconfig evaluates to, as one line of JSON.",
}
# Each is a module in `ecreview.report`, imported only when asked for.
FORMATS = ("text", "concise", "json", "github", "github-review", "sarif", "gitlab")


class _Parser(ArgumentParser):
    def __init__(self, name: str, operands: str, description: str, epilog: str) -> None:
        self.flags: list[str] = []
        layout = partial(RawDescriptionHelpFormatter, max_help_position=26, width=100)
        super().__init__(name, f"{name} {operands}", description, epilog, formatter_class=layout, allow_abbrev=False)

    def add_argument(self, *names: Any, **details: Any) -> Action:
        self.flags += [name for name in names if name.startswith("--")]
        return super().add_argument(*names, **details)

    def switch(self, name: str, meaning: str) -> None:
        self.add_argument(name, action="store_true", help=meaning)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[:1].upper()}{message[1:].rstrip('.')}. See `{self.prog} --help`.")

    def read(self, words: Sequence[str]) -> Namespace:
        """Options and operands in any order. Old versions of argparse mishandle `--` then."""
        end = words.index("--") if "--" in words else len(words)
        options, others = self.parse_known_args(words[:end])
        for flag in (word.partition("=")[0] for word in others if word.startswith("-")):
            raise UserError(f"There is no option {flag}.{did_you_mean(flag, self.flags) or ' --help lists them.'}")
        options.operands += [*others, *words[end + 1 :]]
        return options


def parse_arguments(words: Sequence[str]) -> tuple[str, Namespace]:
    """The command, and its options and `operands`. Exits after --help and --version."""
    if words and words[0] in COMMANDS:
        parser = {"check": _check, "rules": _rules, "show": _show}[words[0]]()
        return words[0], parser.read(words[1:])
    listing = "".join(f"\n  {name:7}{meaning}" for name, meaning in COMMANDS.items())
    about = f"Lint, review and fix EasyBuild's easyconfigs, without executing them.\n\ncommands:{listing}"
    parser = _Parser("ecreview", "COMMAND ...", about, "`ecreview COMMAND --help` lists a command's options.")
    parser.add_argument("--version", action="version", version=f"ecreview {__version__}")
    parser.parse_known_args(words[:1])
    if not words:
        parser.exit(2, parser.format_help())
    if os.path.exists(words[0]):
        raise UserError(f"There is no command `{words[0]}`. To review it, run: ecreview check {words[0]}")
    raise UserError(f"There is no command `{words[0]}`.{did_you_mean(words[0], COMMANDS) or ' --help lists them.'}")


def _rules() -> _Parser:
    parser = _Parser("ecreview rules", "[ID]", COMMANDS["rules"], "")
    parser.add_argument("operands", metavar="ID", nargs="*", help="a rule or a family")
    return parser


def _show() -> _Parser:
    epilog = 'Templates are left in. What cannot be known without running the file is {"$unknown": true}.'
    parser = _Parser("ecreview show", "FILES...", COMMANDS["show"], epilog)
    parser.add_argument("operands", metavar="FILES", nargs="*", help="easyconfigs")
    return parser


def _check() -> _Parser:
    epilog = "Exits 0 if no error or warning is left, 1 if some are, and 2 on wrong usage or if ecreview failed."
    parser = _Parser("ecreview check", "[OPTIONS] [PATHS]...", COMMANDS["check"], epilog)
    option, switch = parser.add_argument, parser.switch
    rule_names = partial(option, metavar="IDS", type=_names, action="extend")
    option("operands", metavar="PATHS", nargs="*", help="easyconfigs, patches, hook files, easyblocks, easystacks")
    switch("--fix", "apply the safe fixes")
    switch("--unsafe-fixes", "with --fix or --diff: also those that change what is built")
    switch("--diff", "print what --fix would change, and change nothing")
    option("--profile", metavar="NAME", choices=PROFILES, help="site: what breaks a build; upstream; strict: hints too")
    rule_names("--select", help="run only these rules or families")
    rule_names("--extend-select", help="run these too")
    rule_names("--ignore", help="do not run these")
    option("--format", metavar="NAME", choices=FORMATS, default="text", help="%(choices)s")
    switch("--statistics", "count the findings by rule, and do not list them")
    option("--base", metavar="REF", help="only what the work tree has changed since it left REF")
    option("--pr", metavar="N|URL", help="only what this pull request changes; it is not checked out")
    option("--repo", metavar="OWNER/NAME", help="with --pr N: the repository on GitHub")
    switch("--post", "with --pr: submit the findings as a review")
    option("--robot-paths", metavar="A:B", type=_folders, help="more folders in which to find dependencies")
    option("--baseline", metavar="FILE", type=_path, help="leave out the findings that this file accepts")
    switch("--update-baseline", "accept the present findings, by writing them to the baseline")
    option("--config", metavar="FILE", help="take the settings from this file")
    switch("--force-exclude", "apply the exclude setting to files that are named, too")
    switch("--no-cache", "neither read nor write the cache")
    option("-j", "--jobs", metavar="N", type=_count, help="processes for a large run")
    return parser


def _names(text: str) -> list[str]:
    if names := text.replace(",", " ").split():
        return names
    raise ArgumentTypeError("name at least one rule or family")


def _count(text: str) -> int:
    if text.isdecimal() and int(text):
        return int(text)
    raise ArgumentTypeError("give a whole number, 1 or more")


def _path(text: str) -> str:
    return text and os.path.abspath(os.path.expanduser(text))


def _folders(text: str) -> list[str]:
    return [_path(path) for path in text.split(os.pathsep) if path]
