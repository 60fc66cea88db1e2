"""The part of wrong-type about names that the sanity check cannot import."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Extension, Finding, Fix, Section, Severity, Value, default_of, table

from .wrong_type import wrong_type

_LANGUAGES = table("parameter_types")["import_names"]
_PLAIN = re.compile(r"[A-Za-z][A-Za-z\d]*")
_STATEMENT = r"^(import|from|use|using|require) +|^library\(|\)$"


@wrong_type.also(Severity.ERROR, site=True)
def _import_names(easyconfig: Easyconfig) -> Iterator[Finding]:
    if easyconfig.skips("sanitycheck") or easyconfig.get("dummy_package") or _has_own_filter(easyconfig):
        return
    for section in (easyconfig, *easyconfig.extensions):
        options = easyconfig.get("options") if section is easyconfig else None
        written = options.get("modulename") if options else section.get("modulename")
        if written is not None:
            for value in written.items or (written,):
                yield from _written(section, value)
        elif section.is_complete and (options is None or options.is_known):
            yield from _from_own_name(section)


def _has_own_filter(easyconfig: Easyconfig) -> bool:
    """One that hands the name to no interpreter, and so may take any."""
    filters = (str(one.value.plain) for one in easyconfig.find("exts_filter"))
    return any(not re.search(r"(import |require |using |library\(|perldoc -lm )%\(ext_name\)s", one) for one in filters)


def _refusing_language(section: Section, name: str) -> dict[str, str] | None:
    easyblock = section.easyblock
    if easyblock is None or "%(" in name or easyblock.is_a("Bundle"):
        return None
    language: dict[str, str] | None = next((one for key, one in _LANGUAGES.items() if easyblock.is_a(key)), None)
    if language is None or re.fullmatch(language["pattern"], name):
        return None
    # A site may have a class of its own under that name.
    return language if section.easyconfig.knowledge.workings(easyblock) else None


def _guess(name: str, language: dict[str, str]) -> str | None:
    guess = re.sub(r"[-/]", language["joint"], re.sub(_STATEMENT, "", name).removesuffix(".jl"))
    return guess if re.fullmatch(language["pattern"], guess) else None


def _written(section: Section, value: Value) -> Iterator[Finding]:
    name = section.resolved(value)
    if not name or not (language := _refusing_language(section, name)):
        return
    guess = _guess(name, language)
    advice = "Write only the name by which it is loaded" + (f", such as `{guess}`" if guess else "")
    is_certain = guess and guess in name  # `scikit-learn` is not `scikit_learn`
    fix = Fix.unsafe(f"Write `{guess}`", value.replace_with_string(guess) if guess and is_certain else [])
    yield Finding(value, f"{language['name']} cannot load `{name}`, so the sanity check fails. {advice}", fix=fix)


def _from_own_name(section: Section) -> Iterator[Finding]:
    name = section.name or ""
    if _PLAIN.fullmatch(name) or (easyblock := section.easyblock) is None or not easyblock.is_generic:
        return
    if isinstance(section, Extension) and section.version_value is None:  # only checked for, as part of the language
        return
    default = default_of(section, "modulename") if easyblock.is_a("PythonPackage") else None
    module = str(default.data) if default else name
    if not name or (easyblock.is_a("PythonPackage") and not default):
        return
    place = section.name_value if isinstance(section, Extension) else section.get("name")
    if place is None or not (language := _refusing_language(section, module)):
        return
    fault = f"The sanity check loads `{module}`, which {language['name']} cannot"
    entry = f"'modulename': '{_guess(module, language) or '...'}'"
    setting = f"`{entry}`" if isinstance(section, Extension) else f"`options = {{{entry}}}`"
    advice = f"Give the name by which it is loaded, as in {setting}"
    if easyblock.is_a("JuliaPackage") and name.endswith(".jl"):  # EasyBuild looks for a folder of that name too
        advice = f"Name it `{name.removesuffix('.jl')}`, and keep `.jl` only in the address"
    yield Finding(place, f"{fault}. {advice}", yields_to="malformed-url")
