import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule, table

_TABLE = table("sanity_checks")


@rule(Severity.HINT, mentions=["sanity_check_paths"])
def missing_sanity_commands(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The sanity check looks for programs, but never runs one.

    A program can be there and still not start, for want of a library or an interpreter. One call with `--help` or
    `--version` finds that out. If the program has no option that exits with 0, pipe its output into `grep`.

    The rule is silent for easyblocks that may run commands of their own. The option cannot be known: no fix.

    Bad:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
    Good:
        sanity_check_paths = {'files': ['bin/demo'], 'dirs': []}
        sanity_check_commands = ['demo --help']
    """
    setting, easyblock = easyconfig.settings.get("sanity_check_paths"), easyconfig.easyblock
    if setting is None or easyblock is None or not easyblock.is_generic or easyblock.is_a("GoPackage"):
        return
    if not easyconfig.is_complete or any(one.value.plain for one in easyconfig.find("sanity_check_commands")):
        return
    files, extra = setting.value.get("files"), easyconfig.get("modextrapaths")
    on_path = {"bin", "sbin", *([""] if easyblock.is_a("Binary") else [])}
    if added := extra and extra.get("PATH"):
        on_path.update(easyconfig.fill(text).rstrip("/") for _, text in added.strings())
    paths = [easyconfig.fill(text).rpartition("/") for _, text in files.strings()] if files else []
    if programs := [name for folder, _, name in paths if folder in on_path and name and _is_program(folder, name)]:
        program = next((one for one in programs if one.lower() == (easyconfig.name or "").lower()), programs[0])
        advice = f"Add something like `sanity_check_commands = ['{program} --help']`"
        yield Finding(setting.name_span, f"`{program}` is looked for, but never run. {advice}")


def _is_program(folder: str, name: str) -> bool:
    if folder.endswith("bin"):
        return not name.endswith(tuple(_TABLE["data_endings"]))
    # Other folders hold all sorts of files.
    match = re.fullmatch(r"[\w+-]+(\.\w+)?", name)
    is_runnable = match is not None and match[1] in (None, *_TABLE["script_endings"])
    return is_runnable and not name.startswith(tuple(_TABLE["document_starts"]))
