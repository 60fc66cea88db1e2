import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, Value, checked_paths, rule, table

_PATHS, _CHECKS = table("module_paths"), table("sanity_checks")
_SEARCH_PATHS = {*_PATHS["search_paths"], *_PATHS["delimiters"]}
_AUTOMATIC = {**_PATHS["automatic"], "PYTHONPATH": ["lib/python%(pyshortver)s/site-packages"]}
_FOLDERS = {*_CHECKS["standard_folders"], *_CHECKS["other_folders"]}
_ROOT = "%(installdir)s"
_NAMES_A_FOLDER = r"(?:HOME|ROOT|DIR|DIRECTORY|PATH|PREFIX|BASE|_DATA|_DB)$"
_NAMES_CONTENT = r"(?:DATA|LIBS?|BIN|EXE|FILE|CONF(?:IG)?|PLUGINS|SCRIPTS|EXAMPLES|MODELS|TEMPLATES)$"
_RELATIVE = r"[\w.][\w.+-]*(?:/[\w.+-]*)*"


@rule(Severity.WARNING, site=True, mentions=["modextravars", "env_mod_extra_vars"])
def faulty_module_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The module gives a variable another value than is meant.

    - `modextravars` sets exactly the text given. An empty or relative path does not get the installation folder put in
      front, and a search path such as `PYTHONPATH` loses what other modules have added.
    - `modextrapaths` looks each entry up below the installation folder, as a glob pattern, and silently leaves out what
      it does not find: a variable, `~`, several paths in one string or a plain value. `/bin` is the host's folder, and
      the build folder is deleted. A name with lower-case letters stops EasyBuild after the build.
      `PATH` and its like take a folder, not a file in it.
    - `modextrapaths` joins paths with a colon, but `TCLLIBPATH` takes spaces and `LUA_PATH` semicolons. That works
      until a second module adds to the variable, and then neither path is found.

    The fixes add `%(installdir)s` or the delimiter. They are unsafe.

    Bad:
        modextravars = {'DEMO_HOME': '', 'PYTHONPATH': '%(installdir)s/python'}
    Bad:
        modextrapaths = {'DEMO_PLUGINS': '$EBROOTDEMO/plugins', 'TCLLIBPATH': 'lib'}
    Good:
        modextravars = {'DEMO_HOME': '%(installdir)s'}
        modextrapaths = {
            'DEMO_PLUGINS': 'plugins',
            'PYTHONPATH': 'python',
            'TCLLIBPATH': {'paths': 'lib', 'delimiter': ' '},
        }
    """
    for key, entry in easyconfig.entries("modextravars"):
        value = entry.get("value") or entry
        variable, text = easyconfig.resolved(key), easyconfig.resolved(value)
        if variable is None or text is None:
            continue
        if (
            variable in _SEARCH_PATHS
            and variable not in text
            and not text.startswith(". ")
            and not entry.get("pushenv")
        ):
            paths = [one.removeprefix(f"{_ROOT}/").removeprefix(_ROOT) for one in (value.text or "").split(":")]
            code = repr(paths[0] if len(paths) == 1 else paths)
            advice = "Add to it in a footer" if "$" in text else f"Write `'{variable}': {code}` in `modextrapaths`"
            if all(one in _AUTOMATIC.get(variable, ()) for one in paths):
                advice = "Remove it: EasyBuild adds that folder by itself"
            yield Finding(key, f"This replaces `${variable}`, and with it what other modules have added. {advice}")
        elif _is_installed(easyconfig, variable, text) and (text or not _is_left_open(easyconfig, value)):
            yield _relative(variable, value, text)


def _is_installed(easyconfig: Easyconfig, variable: str, text: str) -> bool:
    """Whether the text is meant as a path in the installation."""
    names_a_folder = re.search(_NAMES_A_FOLDER, variable.upper()) is not None
    is_own = re.sub(r"[\W_]", "", variable).upper() == re.sub(r"[\W_]", "", easyconfig.name or "").upper()
    if not text:
        return names_a_folder or is_own
    # `.` can be meant: the folder in which the user works.
    if text in (".", "./"):
        return is_own or variable.endswith(("HOME", "ROOT"))
    if not re.fullmatch(_RELATIVE, text) or text.startswith(".."):
        return False
    top = text.removeprefix("./").partition("/")[0]
    is_checked = any(one.path.partition("/")[0] == top for one in checked_paths(easyconfig))
    names_a_place = names_a_folder or re.search(_NAMES_CONTENT, variable.upper()) is not None
    if "/" in text:
        is_file = "." in text.rpartition("/")[2].replace(easyconfig.version or "", "")
        return names_a_place or top in _FOLDERS or (is_checked and is_file)
    return names_a_place and (is_checked or top in _FOLDERS)


def _is_left_open(easyconfig: Easyconfig, value: Value) -> bool:
    """A helper with a comment is for a site to fill in."""
    return value.origin is not value and bool(easyconfig.source.comments_about(value.origin.span))


def _relative(variable: str, value: Value, text: str) -> Finding:
    rest = (value.text or "").removeprefix("./") if text != "." else ""
    meant = f"{_ROOT}/{rest}".removesuffix("/")
    edits = value.replace_with_string(meant) if value.is_literal else []
    effect = (
        f"`{text}`, which is not taken from the installation folder"
        if text
        else "nothing, not to the installation folder"
    )
    message = f"`modextravars` sets `${variable}` to {effect}. Write `'{meant}'`"
    return Finding(value, message, fix=Fix.unsafe(f"Write `'{meant}'`", edits))
