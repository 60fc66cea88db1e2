from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ecreview.api import (
    Easyconfig,
    Finding,
    Severity,
    Span,
    commands_of,
    root_variable,
    rule,
)

if TYPE_CHECKING:
    from ecreview.api import PythonFile
from ecreview_checks.build._signs import link_targets


@rule(Severity.HINT, notable=True, mentions=["ln -"])
def symlink_into_dependency(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A command links from this installation into another, and no comment says why.

    Loading the other package's module normally makes its files available. A link ties the two installations together
    by path, and dangles when the other is moved or removed. Some software does look only in its own folder: then a
    comment spares the next reader the question. Links in the build directory are fine.

    It also applies to the commands that a hook or an easyblock puts in a parameter.

    Bad:
        postinstallcmds = ['ln -s $EBROOTSAMTOOLS/bin/samtools %(installdir)s/bin/samtools']
    Good:
        # the pipeline calls samtools by a path relative to itself
        postinstallcmds = ['ln -s $EBROOTSAMTOOLS/bin/samtools %(installdir)s/bin/samtools']
    """
    return _unexplained_links(easyconfig, root_variable(easyconfig.name or ""))


@symlink_into_dependency.also(Severity.HINT, notable=True, mentions=["ln -"])
def symlink_in_python(file: PythonFile) -> Iterator[Finding]:
    return _unexplained_links(file, None)


def _unexplained_links(file: Easyconfig | PythonFile, own_root: str | None) -> Iterator[Finding]:
    reported = set()  # one comment can explain all the links of a parameter
    for command in commands_of(file):
        for target in link_targets(command) if "EBROOT" in command.text and "ln " in command.text else ():
            root = target.variables[0] if target.variables and target.startswith(("$EBROOT", "${EBROOT")) else None
            if root is None or root.name == own_root or command.holder in reported:
                continue
            span = command.locate(root.start, target.end - target.written.endswith('"'))
            if not file.source.comments_about(Span(min(command.holder.start, span.start), span.end)):
                reported.add(command.holder)
                message = (
                    f"This links to `{target.unquoted}`, in another installation, and dangles if that is moved or "
                    "removed. Rely on that package's module, or say in a comment why the link is needed"
                )
                yield Finding(span, message)
