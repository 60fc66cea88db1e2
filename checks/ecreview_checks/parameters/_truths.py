"""Strings in place of `True` and `False`, for wrong-type."""

from __future__ import annotations

from ecreview.api import Finding, Fix, Setting, Severity, Value

from ._shapes import TABLE

_TRUTHS = {word: truth for truth, words in TABLE["words_for_truth"].items() for word in words}


def truth_of(value: Value) -> str | None:
    """`True` or `False`, for a string that says so."""
    return _TRUTHS.get(value.text.lower()) if value.text else None


def is_switch(setting: Setting) -> bool:
    easyblock = setting.section.easyblock or setting.section.easyconfig.easyblock
    defaults = {**(easyblock.options if easyblock else {}), **setting.section.easyconfig.knowledge.parameters}
    if type(defaults.get(setting.name)) is not bool:
        return False
    # An easyblock may hand `'no'` on to the build.
    workings = setting.section.easyconfig.knowledge.workings(easyblock)
    is_only_tested = workings is not None and set(workings.uses(setting.name)) <= {"tested"}
    return setting.value.text in ("True", "False") or is_only_tested


def quoted_truth(value: Value, name: str) -> Finding:
    truth = truth_of(value) or ""
    is_false = truth == "False"
    fix = Fix.unsafe("Drop the quotes", value.replace(truth))
    effect = ", which counts as true" if is_false else ""
    message = f"`{name}` is the string {value.brief}{effect}. Write `{truth}` without quotes"
    if is_false or name in TABLE["toolchain_options_looked_up"]:
        return Finding(value, message, fix=fix)
    return Finding(value, message, fix=fix, site=False, severity=Severity.HINT, notable=False)
