from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Repository, Severity, rule

from ._names import FATAL_LIKENESS, is_used, similar_parameter, stray_names


@rule(Severity.ERROR, site=True, when_touched=True)
def unprefixed_variable(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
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
        if not is_used(easyconfig, name) or repository.is_newer("parameter", name, easyconfig):
            continue
        typo_of = similar_parameter(easyconfig, name, FATAL_LIKENESS)
        fault = f"EasyBuild takes `{name}` for a typo of `{typo_of}`" if typo_of else f"`{name}` is not a parameter"
        is_safe = not any(one.is_generic for one in easyconfig.knowledge.easyblocks_with(name))
        can_rename = f"local_{name}" not in easyconfig.variables and easyconfig.can_rename(name)
        fix = Fix(f"Rename it to `local_{name}`", is_safe, setting.rename(f"local_{name}")) if can_rename else None
        message = f"{fault}. Name the helper `local_{name}`"
        yield Finding(easyconfig.first_binding(name), message, fix=fix, site=typo_of is not None)
