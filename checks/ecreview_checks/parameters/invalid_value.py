from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from ecreview.api import Easyconfig, Finding, Fix, Repository, Severity, Value, nearest, rule

from ._wording import listed, shown

_RENAMED_STEPS = {"source": "extract"}
_LONGEST_LIST = 30


@rule(Severity.ERROR, site=True, when_touched=True)
def invalid_value(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A value is not one that EasyBuild accepts there.

    That is an unknown module class, toolchain, toolchain option, step or licence; a hidden dependency that is not also
    an ordinary one; a bundle with sources of its own; `git_config` with both a tag and a commit. Upstream's CI also
    rejects the module class `base`, skipping the `fetch` step, in which checksums are verified, and `'%s' % [a, b]`,
    which writes out the list with its brackets.

    Sites add module classes and toolchains, so the site profile reports those only if they look like typos. A toolchain
    that has an easyconfig may be newer than the installed EasyBuild. In upstream's repository that is an error, since
    its CI cannot load the file until the framework has the toolchain; elsewhere it is one warning a run.

    The fix is unsafe.

    Bad:
        toolchainopts = {'fpic': True}
    Good:
        toolchainopts = {'pic': True}
    """
    knowledge = easyconfig.knowledge
    moduleclass = easyconfig.get("moduleclass")
    if moduleclass is not None and moduleclass.type is not None:
        if moduleclass.text == "base":
            yield Finding(
                moduleclass, "`base` is only the fallback. Choose a real module class, such as `tools`", site=False
            )
        elif moduleclass.text not in knowledge.module_classes:
            classes = [one for one in knowledge.module_classes if one != "base"]
            yield _unknown(easyconfig, moduleclass, "a module class", classes, is_extensible=True)
    for name, what, known in (
        ("software_license", "a licence", knowledge.licenses),
        ("stop", "a step", knowledge.steps),
    ):
        value = easyconfig.get(name)
        if value is not None and value.text and value.text not in known:
            yield _unknown(easyconfig, value, f"{what} that EasyBuild knows", known)
    yield from _toolchain(easyconfig, repository)
    yield from _steps(easyconfig)
    yield from _hidden_dependencies(easyconfig)
    yield from _downloads(easyconfig)
    yield from _formatted_lists(easyconfig)


def _unknown(
    easyconfig: Easyconfig, value: Value, what: str, known: Collection[str], *, is_extensible: bool = False
) -> Finding:
    text = value.text or ""
    match = _RENAMED_STEPS[text] if _RENAMED_STEPS.get(text) in known else nearest(text, known, 0.75)
    match = match or max((one for one in known if len(one) > 2 and text.startswith(one)), key=len, default=None)
    is_typo = match is not None and text.lower() == match.lower()
    fault = f"`{text}` is not {what}" if text else f"{shown(value)} is not {what}"
    if match is None:
        choices = f". Choose from {listed(sorted(known))}" if 0 < len(known) <= _LONGEST_LIST else ""
        return Finding(value, fault + choices, site=not is_extensible)
    fix = Fix.unsafe(f"Write `{match}`", value.replace(easyconfig.source.quote(match)) if value.is_literal else [])
    return Finding(value, f"{fault}. Did you mean `{match}`?", fix=fix, site=is_typo or not is_extensible)


def _toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    toolchain, written, knowledge = easyconfig.toolchain, easyconfig.get("toolchain"), easyconfig.knowledge
    if toolchain is None or written is None or "%(" in toolchain.name:
        return
    if toolchain.name not in knowledge.toolchain_names:
        name = written.get("name") or (written.items or [written])[0]
        if repository.toolchain_entry(toolchain) is None:
            yield _unknown(easyconfig, name, "a toolchain", knowledge.toolchain_names, is_extensible=True)
        elif repository.is_upstream:
            fault = f"The installed EasyBuild has no toolchain `{toolchain.name}`, so it cannot load this file"
            yield Finding(name, f"{fault}. Update easybuild-framework, or add the toolchain there first", site=False)
        else:
            message = f"The installed EasyBuild has no toolchain `{toolchain.name}`, so its options are not checked"
            yield Finding(name, message, severity=Severity.WARNING, site=False, once=True)
        return
    options = easyconfig.get("toolchainopts")
    facts = knowledge.toolchain(toolchain.name) if options else None
    if options is None or facts is None:
        return
    for key, _ in options.entries:
        if key.text is not None and key.text not in facts.options:
            unused = [option for option in facts.options if options.get(option) is None]
            yield _unknown(easyconfig, key, f"an option of the `{toolchain.name}` toolchain", unused)


def _steps(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("skipsteps"):
        for step in setting.value.items:
            if step.text is not None and step.text not in easyconfig.knowledge.steps:
                yield _unknown(easyconfig, step, "a step", easyconfig.knowledge.steps)
            elif step.text == "fetch" and setting.section is easyconfig and easyconfig.checksums:
                fix = Fix.unsafe("Keep the step", step.remove())
                yield Finding(
                    step, "Without the `fetch` step no checksum is verified. Do not skip it", fix=fix, site=False
                )


def _hidden_dependencies(easyconfig: Easyconfig) -> Iterator[Finding]:
    if "hiddendependencies" not in easyconfig.settings or not easyconfig.knows_all_dependencies:
        return
    visible = [one for one in easyconfig.all_dependencies if one.parameter != "hiddendependencies"]
    for hidden in easyconfig.all_dependencies:
        if hidden.parameter != "hiddendependencies" or hidden.requirement is None:
            continue
        namesakes = [one.requirement for one in visible if one.name == hidden.name]
        if not any(one is None or one[:3] == hidden.requirement[:3] for one in namesakes):
            message = f"`{hidden.requirement}` is hidden but no dependency. List it under `dependencies` too"
            yield Finding(hidden, message)


def _downloads(easyconfig: Easyconfig) -> Iterator[Finding]:
    easyblock = easyconfig.easyblock
    # With Cargo, the sources are the crates.
    if easyblock and easyblock.is_generic and easyblock.is_a("Bundle") and not easyblock.is_a("Cargo"):
        for name in ("sources", "patches"):
            if easyconfig.items(name):
                message = f"`{easyblock.name}` refuses `{name}` of its own. Move them to an extension or a component"
                yield Finding(easyconfig.settings[name].name_span, message)
    if "git_config" not in easyconfig.source.text:
        return
    for setting in easyconfig.find("sources", "data_sources"):
        for source in setting.value.items or (setting.value,):
            git = source.get("git_config")
            tag, commit = (git.get("tag"), git.get("commit")) if git else (None, None)
            if tag and commit and tag.text and commit.text:
                yield Finding(tag, "`git_config` takes a `tag` or a `commit`, not both. Remove one")


def _formatted_lists(easyconfig: Easyconfig) -> Iterator[Finding]:
    """With any other number of placeholders than one, Python raises an error, which broken-template reports."""
    if not re.search(r"%[\s(\\]*\[", easyconfig.source.text):
        return
    for node in ast.walk(easyconfig.tree):
        if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and isinstance(node.right, ast.List)):
            continue
        text = node.left.value if isinstance(node.left, ast.Constant) else None
        if not isinstance(text, str) or len(node.right.elts) == 1:
            continue
        if re.findall(r"%(.)", text.replace("%%", "")) in (["s"], ["r"]):
            message = "`%` writes out this list with its brackets (F507). Join its items, as in `' '.join([...])`"
            yield Finding(easyconfig.source.span_of(node.right), message, site=False)
