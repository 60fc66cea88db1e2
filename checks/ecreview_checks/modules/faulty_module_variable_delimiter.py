"""The part of faulty-module-variable about the sign with which a variable's paths are joined."""

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, module_paths, table

from .faulty_module_variable import faulty_module_variable

_DELIMITERS = table("module_paths")["delimiters"]
_SEARCH_PATHS = table("module_paths")["search_paths"]
_WORDS = {" ": "spaces", ";": "semicolons", ":": "colons"}


@faulty_module_variable.also(Severity.WARNING, site=True, mentions=[*_DELIMITERS, "delimiter"])
def wrong_delimiter(easyconfig: Easyconfig) -> Iterator[Finding]:
    quote = easyconfig.source.quote
    for setting in easyconfig.find("modextrapaths"):
        for key, value in setting.value.entries:
            wanted = _DELIMITERS.get(key.text, ":" if key.text in _SEARCH_PATHS else None)
            given = value.get("delimiter")
            # A bundle takes over only the paths of its components.
            is_passed_on = setting.section is easyconfig
            used = given.text if given and is_passed_on else ":"
            if wanted is None or used in (None, wanted) or value.type is None:
                continue
            fault = f"`{key.text}` is split at {_WORDS[wanted]}, but the module joins it with `'{used}'`"
            option = f"{quote('delimiter')}: {quote(wanted)}"
            if any("?" in one.path for one in module_paths(setting.section) if one.key == key.text):
                yield Finding(key, f"{fault}, and takes `?` for a wildcard. Add to it in a footer, with `'{wanted}'`")
            elif not is_passed_on:
                yield Finding(key, f"{fault}. Add to it at the top level, where `{option}` counts")
            else:
                code = f"{{{quote('paths')}: {value.code}, {option}}}"
                is_dict = value.type is dict
                edits = (
                    given.replace_with_string(wanted)
                    if given
                    else value.insert(option)
                    if is_dict
                    else value.replace(code)
                )
                advice = f"Write `{option}`" if is_dict else f"Write `{{'paths': ..., {option}}}`"
                yield Finding(key, f"{fault}. {advice}", fix=Fix.unsafe(f"Join with {_WORDS[wanted]}", edits))
