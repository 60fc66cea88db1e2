from __future__ import annotations

from collections.abc import Collection, Iterator

from ecreview.api import Easyblock, Easyconfig, Finding, Fix, Section, Severity, Value, rule, table

_FACTS = table("easyblocks")
_TARGETS = _FACTS["test_targets"]


@rule(Severity.ERROR, site=True, notable=True, mentions=["runtest", "run_test"])
def misused_runtest(easyconfig: Easyconfig) -> Iterator[Finding]:
    """`runtest` has a form that this easyblock does not understand.

    It is a target for `ConfigureMake` and `SCons`, a whole command for `MesonNinja`, `PythonPackage` and those that
    only copy files, and a switch for several programs' own easyblocks. `CMakeMake` takes a target, or `True` for CTest.

    It is an error where the build fails, as when `True` or `check` is run as a command. It is a warning where the tests
    silently do not run: for `True`, `ConfigureMake` runs a bare `make`. It is a hint where a switch is given a string.

    The fixes are unsafe.

    Bad:
        easyblock = 'MesonNinja'
        runtest = True
    Good:
        easyblock = 'MesonNinja'
        runtest = 'meson test'
    """
    for setting in easyconfig.find("runtest"):
        users = (one for one in setting.section.members if one.get("runtest") is setting.value)
        if finding := next(filter(None, (_fault(one, setting.value) for one in users)), None):
            yield finding


def _fault(section: Section, value: Value) -> Finding | None:
    easyblock = section.easyblock
    # Of extensions, only these are known to run the test step.
    if easyblock is None or (section.kind == "extension" and not easyblock.is_a("PerlModule", "PythonPackage")):
        return None
    workings = section.easyconfig.knowledge.workings(easyblock)
    uses = set(workings.uses("runtest")) if workings else set()
    if not uses or "set" in uses or section.skips("test"):
        return None
    if value.text and uses == {"tested"}:
        message = f"For `{easyblock.name}`, `runtest` is only a switch, so {value.brief} is never run. Write `True`"
        return Finding(value, message, fix=Fix.unsafe("Write `True`", value.replace("True")), severity=Severity.HINT)
    if value.equals(True) and "typed" not in uses:
        return _true(section, easyblock, value, uses)
    # What comes before it may make a target of it, as `pretestopts = 'ninja'` does.
    has_program = (section.text("pretestopts") or "").strip()[-1:] not in ("", "&", ";")
    if value.text in _TARGETS and easyblock.is_generic and not _takes_target(easyblock) and not has_program:
        return _with_advice(easyblock, value, f"`{easyblock.name}` runs `runtest` as a command, and this is a target")
    return None


def _takes_target(easyblock: Easyblock) -> bool:
    return easyblock.is_a("ConfigureMake", "SCons") and easyblock.name != "ConfigureMakePythonPackage"


def _true(section: Section, easyblock: Easyblock, value: Value, uses: Collection[str]) -> Finding | None:
    if "pasted" in uses and (easyblock.is_generic or "other" not in uses):
        return _with_advice(easyblock, value, f"`{easyblock.name}` puts `runtest` into a command, even if it is `True`")
    if easyblock.is_generic and _takes_target(easyblock) and not (section.get("test_cmd") or section.get("testopts")):
        message = f"For `True`, `{easyblock.name}` runs a bare `make`, and so no tests. Name the target"
        return Finding(value, f"{message}, such as `'check'` or `'test'`", severity=Severity.WARNING)
    return None


def _with_advice(easyblock: Easyblock, value: Value, fault: str) -> Finding:
    if usual := next((text for name, text in _FACTS["usual_runtest"].items() if easyblock.is_a(name)), None):
        fix = Fix.unsafe(f"Write `{usual}`", value.replace_with_string(usual))
        return Finding(value, f"{fault}. Write `'{usual}'`", fix=fix)
    if _takes_target(easyblock):
        return Finding(value, f"{fault}. Name the target that runs the tests")
    example = "pytest" if easyblock.is_a("PythonPackage") else "make check"
    return Finding(value, f"{fault}. Write the whole command, such as `'{example}'`")
