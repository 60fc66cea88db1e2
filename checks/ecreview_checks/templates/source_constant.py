from __future__ import annotations

import ast
from collections.abc import Iterator

from ecreview.api import (
    Constant,
    Easyconfig,
    Edit,
    Extension,
    Finding,
    Repository,
    Setting,
    Severity,
    Value,
    constant_for,
    feeds_only,
    keeps_alignment,
    phrase_of,
    rule,
)

from ._downloads import DOWNLOADS, names_and_urls
from ._folding import Occurrence, folded, is_quotable


@rule(Severity.HINT, notable=True)
def source_constant(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A source's name or URL is written out, although EasyBuild has a constant for it.

    A reader takes in `SOURCE_TAR_GZ`, `V_VERSION_TAR_GZ` or `GITHUB_SOURCE` at a glance, and when a host moves,
    only the constant has to follow. `eb --avail-easyconfig-constants` and `eb --avail-easyconfig-templates` list them.
    That is mere taste, unless the file sets `github_account` and then spells the account out in its address.

    The fix is safe where the constant expands to the very same text. It is unsafe where the constant is another
    address of the same folder (no closing slash, no `refs/tags`), and where it adds `github_account`. A constant
    that the checkout's `setup.cfg` does not list under `builtins` is not asked for, since flake8 would reject it.

    Bad:
        sources = ['%(name)s-%(version)s.tar.gz']
    Good:
        sources = [SOURCE_TAR_GZ]
    """
    found: list[Occurrence] = []
    has_account, unlisted = False, repository.unlisted_constants(easyconfig.source.path)
    for setting in easyconfig.find(*DOWNLOADS):
        for value in names_and_urls(setting):
            is_written = phrase_of(value) or isinstance(value.node, ast.BinOp)
            constant = constant_for(setting, value, unlisted) if is_written else None
            if constant is None or _is_for_another_rule(setting, value, constant):
                continue
            if constant.github_account and has_account:
                continue
            has_account |= constant.github_account is not None
            found.append(_occurrence(setting, value, constant))
    yield from folded(easyconfig.source, found, "Use the constant")


def _is_for_another_rule(setting: Setting, value: Value, constant: Constant) -> bool:
    """A default can go altogether (redundant-default), and a literal version is worse (hardcoded-version)."""
    section = setting.section
    easyblock = section.easyblock or section.easyconfig.easyblock
    if constant.name == "PYPI_SOURCE" and easyblock is not None and easyblock.is_a("PythonPackage", "PythonBundle"):
        return True
    if isinstance(section, Extension) and setting.name == "source_tmpl" and constant.name == "SOURCE_TAR_GZ":
        return section.defaults is None or section.defaults.get("source_tmpl") is None
    return bool(section.version and section.version in value.code)


def _occurrence(setting: Setting, value: Value, constant: Constant) -> Occurrence:
    easyconfig = setting.section.easyconfig
    source = easyconfig.source
    shown = f"`{value.code}`" if is_quotable(value.code) else f"This entry of `{setting.spelling}`"
    message = f"{shown} has a constant. Write `{constant.name}`"
    edits = value.replace(constant.name)
    is_same_text = value.text == easyconfig.knowledge.constants[constant.name] and value.is_literal
    is_clear = constant.name not in easyconfig.variables and not source.comments_in(value.span)
    if not (is_clear and keeps_alignment(source, edits) and (is_same_text or feeds_only(setting, value))):
        edits = []
    if constant.github_account is not None:
        line = f"github_account = {source.quote(constant.github_account)}"
        message += f", with `{line}`"
        name = setting.name_span
        is_at_margin = source.position(name.start)[1] == 1
        above = [comment.span.start for comment in source.comments_about(name)]
        edits = [Edit.insert(min([name.start, *above]), f"{line}\n"), *edits] if edits and is_at_margin else []
    return Occurrence(value.span, message, edits, constant.is_exact, notable=_leaves_account_idle(easyconfig, constant))


def _leaves_account_idle(easyconfig: Easyconfig, constant: Constant) -> bool:
    is_for_account = "%(github_account)s" in str(easyconfig.knowledge.constants[constant.name])
    if not is_for_account or "github_account" not in easyconfig.settings or easyconfig.is_read("github_account"):
        return False
    return not any("%(github_account)s" in string.text for string in easyconfig.strings)
