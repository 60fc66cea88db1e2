import ast
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, is_helper_name, rule

_ADVICE = "Use EasyBuild's constants and templates, such as `HOME` and `ARCH`, or move the logic to an easyblock"


@rule(Severity.ERROR, when_touched=True, mentions=["import"])
def import_statement(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The file imports a Python module.

    An easyconfig is meant to be data, with the same values on every machine. An import also leaves its name behind as
    an unknown parameter, which upstream's CI rejects. With `as local_...` or a later `del` it passes there, and is a
    hint. The site profile accepts imports.

    Bad:
        import os
        license_file = os.path.join(os.getenv('HOME'), 'licenses', 'demo.lic')
    Good:
        license_file = HOME + '/licenses/demo.lic'
    """
    for statement, strays in _imports(easyconfig):
        if strays:
            message = f"This import leaves `{strays[0]}` behind as an unknown parameter. {_ADVICE}"
            yield Finding(easyconfig.source.span_of(statement), message)


@import_statement.also(Severity.HINT, notable=True, mentions=["import"])
def _tolerated(easyconfig: Easyconfig) -> Iterator[Finding]:
    for statement, strays in _imports(easyconfig):
        if not strays:
            yield Finding(easyconfig.source.span_of(statement), f"An easyconfig should need no import. {_ADVICE}")


def _imports(easyconfig: Easyconfig) -> Iterator[tuple[ast.stmt, list[str]]]:
    """Each import, with the names that it leaves for EasyBuild to stumble over."""
    statements = [*easyconfig.tree.body, *(one.statement for one in easyconfig.assignments if one.is_nested)]
    for statement in dict.fromkeys(one for one in statements if isinstance(one, (ast.Import, ast.ImportFrom))):
        names = [alias.asname or alias.name.partition(".")[0] for alias in statement.names]
        kept = [name for name in names if name in easyconfig.variables and name not in easyconfig.knowledge.constants]
        yield statement, [name for name in kept if not is_helper_name(name)]
