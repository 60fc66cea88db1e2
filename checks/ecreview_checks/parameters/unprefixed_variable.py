import ast
from collections.abc import Iterator
from functools import partial

from ecreview.api import Easyconfig, Edit, Finding, Fix, Setting, Severity, rule

from ._names import FATAL_LIKENESS, first_binding, is_read_indirectly, is_used, similar_parameter, stray_names


@rule(Severity.ERROR, site=True, when_touched=True)
def unprefixed_variable(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A helper variable's name does not start with `local_`.

    EasyBuild tells helpers from parameters by that prefix; a leading `_` or a single letter will do too. It warns of
    any other name, which upstream's CI makes fatal, and stops if the name resembles a parameter, as `buildcmd` does
    `build_cmd`. The site profile reports only the latter.

    The fix renames the variable and leaves all text in strings alone. It is safe, unless the name is a parameter of
    another easyblock and may have been meant as one.

    Bad:
        libs = 'z,m'
        configopts = '--with-libs=' + libs
    Good:
        local_libs = 'z,m'
        configopts = '--with-libs=' + local_libs
    """
    for setting in stray_names(easyconfig):
        name = setting.name
        if not is_used(easyconfig, name):
            continue
        typo_of = similar_parameter(easyconfig, name, FATAL_LIKENESS)
        fault = f"EasyBuild takes `{name}` for a typo of `{typo_of}`" if typo_of else f"`{name}` is not a parameter"
        is_safe = not any(one.is_generic for one in easyconfig.knowledge.easyblocks_with(name))
        fix = Fix(f"Rename it to `local_{name}`", is_safe, partial(_renamed, easyconfig, setting))
        yield Finding(
            first_binding(easyconfig, name),
            f"{fault}. Name the helper `local_{name}`",
            fix=fix if _can_be_renamed(easyconfig, setting) else None,
            site=typo_of is not None,
        )


def _can_be_renamed(easyconfig: Easyconfig, setting: Setting) -> bool:
    name = setting.name
    if f"local_{name}" in easyconfig.variables or is_read_indirectly(easyconfig, name):
        return False
    # Definitions, arguments and `global` hold the name in a form that a renaming does not reach.
    return not any(
        getattr(node, "name", None) == name
        or (isinstance(node, ast.arg) and node.arg == name)
        or isinstance(node, (ast.Global, ast.Nonlocal))
        for node in ast.walk(easyconfig.tree)
    )


def _renamed(easyconfig: Easyconfig, setting: Setting) -> list[Edit]:
    text = easyconfig.source.text
    edits = setting.rename(f"local_{setting.name}")
    # `f'{name=}'` prints the name itself.
    return [] if any(text.startswith("=}", edit.span.end) for edit in edits) else edits
