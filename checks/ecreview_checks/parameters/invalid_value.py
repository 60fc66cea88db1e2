from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ecreview.api import (
    SYSTEM,
    Easyconfig,
    Finding,
    Fix,
    Knowledge,
    Repository,
    Severity,
    Toolchain,
    Value,
    nearest,
    rule,
    table,
)

from ._keys import keyed_dicts
from ._wording import listed, misspelt, unknown_value

_PACKAGES = {bundle: one for one, bundle in table("easyblocks")["bundle_by_package"].items() if bundle != "Bundle"}


@rule(Severity.ERROR, site=True, when_touched=True)
def invalid_value(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """A value is not one that EasyBuild accepts there.

    That is an unknown module class, toolchain, toolchain option, step or licence; a hidden dependency that is not also
    an ordinary one; a bundle with sources of its own; `git_config` with both a tag and a commit. Upstream's CI also
    rejects the module class `base`, skipping the `fetch` step, in which checksums are verified, and `'%s' % [a, b]`,
    which writes out the list with its brackets.

    The choices for an easyblock's own options, such as `install_type`, are read from its code. A command in `cmds_map`
    is formatted twice, so it needs `%%(source)s`. These are warnings: a `start_dir` outside the source; the archive's
    top folder at the start of `start_dir` or of a file to copy; shell syntax or the host's `/bin` in `files_to_copy`.

    Sites add module classes and toolchains, so the site profile reports those only if they look like typos. A toolchain
    that has an easyconfig may be newer than the installed EasyBuild. In upstream's repository that is an error, since
    its CI cannot load the file until the framework has the toolchain; elsewhere it is one warning a run. What merged
    files use is taken to be newer than the installed EasyBuild.

    The fix is unsafe. A toolchain is respelt only to one that has an easyconfig and finds the file's dependencies.

    Bad:
        toolchainopts = {'fpic': True}
    Good:
        toolchainopts = {'pic': True}
    """
    knowledge, value = easyconfig.knowledge, easyconfig.get("moduleclass")
    if value and value.text == "base":
        yield Finding(value, "`base` is only the fallback. Choose a real module class, such as `tools`", site=False)
    elif value and value.type and not _is_module_class(value.text, easyconfig, repository):
        yield unknown_value(value, "a module class", {*knowledge.module_classes} - {"base"}, is_extensible=True)
    if (value := easyconfig.get("software_license")) and value.text and value.text not in knowledge.licenses:
        # Licences with like names are not alike, so only the spelling may differ.
        same = [one for one in knowledge.licenses if _letters(one) == _letters(value.text)]
        finding = unknown_value(value, "a licence that EasyBuild knows", same or knowledge.licenses)
        finding.fix = finding.fix if same else None
        yield finding
    if (value := easyconfig.get("stop")) and value.text and value.text not in knowledge.steps:
        yield unknown_value(value, "a step that EasyBuild knows", knowledge.steps)
    easyblock = easyconfig.easyblock
    # With Cargo, the sources are the crates.
    if easyblock and easyblock.is_generic and easyblock.is_a("Bundle") and not easyblock.is_a("Cargo"):
        for name in filter(easyconfig.items, ("sources", "patches")):
            yield _refused_by_bundle(easyconfig, easyblock.name, name)


def _refused_by_bundle(easyconfig: Easyconfig, bundle: str, name: str) -> Finding:
    place, fault = easyconfig.settings[name].name_span, f"`{bundle}` refuses `{name}` of its own"
    package, written = _PACKAGES.get(bundle) or easyconfig.text("exts_defaultclass"), easyconfig.get("easyblock")
    if easyconfig.extensions:
        where = (
            f"Add `(name, version, {{...}})` at the end of `exts_list`, and move `{name}` and their `checksums` there"
        )
        is_listed = any(one.name == easyconfig.name for one in easyconfig.extensions)
        return Finding(place, f"{fault}. {f'Move them to the extension `{easyconfig.name}`' if is_listed else where}")
    if easyconfig.components:
        return Finding(place, f"{fault}. Move them to a component")
    if package is None or written is None:
        return Finding(place, f"{fault}. Name an easyblock that installs them, such as `ConfigureMake` or `Tarball`")
    fix = Fix.unsafe(f"Write `{package}`", written.replace_with_string(package))
    return Finding(place, f"{fault}. For a single package, use `{package}`", fix=fix)


def _is_module_class(text: str | None, easyconfig: Easyconfig, repository: Repository) -> bool:
    if not text:
        return False
    return text in easyconfig.knowledge.module_classes or repository.is_newer("module class", text, easyconfig)


def _letters(licence: str) -> str:
    return re.sub(r"licen[cs]e|v(?=\d)|\.0|[\W_]", "", licence.lower())


@invalid_value.also(Severity.ERROR, site=True, when_touched=True)
def _toolchain(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    toolchain, written, knowledge = easyconfig.toolchain, easyconfig.get("toolchain"), easyconfig.knowledge
    if toolchain is None or written is None or "%(" in toolchain.name:
        return
    name = written.get("name") or (written.items or [written])[0]
    fault = f"The installed EasyBuild has no toolchain `{toolchain.name}`"
    if facts := knowledge.toolchain(toolchain.name):
        keys = {key.text: key for key, _ in easyconfig.entries("toolchainopts") if key.text is not None}
        for option in set(keys).difference(facts.options):
            if repository.is_newer("toolchain option", option, easyconfig):
                continue
            what = f"an option of the `{toolchain.name}` toolchain"
            if _is_option_elsewhere(option, knowledge):
                yield Finding(keys[option], f"`{option}` is not {what}. Drop it, or use a toolchain that has it")
            else:
                yield unknown_value(keys[option], what, facts.options.keys() - keys)
    elif repository.is_newer("toolchain", toolchain.name, easyconfig):
        return
    elif repository.toolchain_entry(toolchain) is None:
        if not repository.is_provided_elsewhere(toolchain):
            yield _unknown_toolchain(easyconfig, toolchain, name, repository)
    elif repository.is_upstream:
        advice = "Update easybuild-framework, or add the toolchain there first"
        yield Finding(name, f"{fault}, so it cannot load this file. {advice}", site=False)
    else:
        message = f"{fault}, so its options are not checked"
        yield Finding(name, message, severity=Severity.WARNING, site=False, once=True)


def _is_option_elsewhere(option: str, knowledge: Knowledge) -> bool:
    return any(facts and option in facts.options for facts in map(knowledge.toolchain, knowledge.toolchain_names))


def _unknown_toolchain(easyconfig: Easyconfig, toolchain: Toolchain, name: Value, repository: Repository) -> Finding:
    """The nearest name is of no use unless the file could be built with it."""
    known, doubt = easyconfig.knowledge.toolchain_names, repository.toolchain_doubt(easyconfig)
    fault, closest = f"`{toolchain.name}` is not a toolchain", nearest(toolchain.name, known, 0.75)
    if doubt and doubt.is_in_file_name and doubt.toolchain.version == toolchain.version:
        meant = [doubt.toolchain.name]
    else:
        alike = [one for one in sorted(known) if nearest(toolchain.name, [one], 0.75)]
        meant = [one for one in alike if _would_build(easyconfig, Toolchain(one, toolchain.version), repository)]
    if len(meant) == 1 or closest in meant:
        finding = misspelt(name, fault, meant[0] if len(meant) == 1 else closest or "")
        # A farther name that happens to exist is worth a question, but is not singled out.
        is_singled_out = closest in meant or (doubt is not None and doubt.is_in_file_name)
        finding.fix = finding.fix if name.is_literal and name.text == toolchain.name and is_singled_out else None
    else:
        usable = [one for one in sorted(known) if repository.has(f"{one}-{toolchain.version}.eb")]
        advice = f"choose from {listed(usable)}" if usable else "there is none, so check that too"
        finding = Finding(name, f"{fault}. For the version `{toolchain.version}`, {advice}")
    finding.site = closest is not None and closest.lower() == toolchain.name.lower()
    return finding


def _would_build(easyconfig: Easyconfig, toolchain: Toolchain, repository: Repository) -> bool:
    """Whether it has an easyconfig, and leaves out no dependency that a larger toolchain would find."""
    if toolchain.name == SYSTEM.name:
        return toolchain.version in ("", SYSTEM.version)
    generation = repository.generation(toolchain)
    wanted = {one.requirement for one in easyconfig.all_dependencies if one.requirement}
    missing = [one for one in wanted if not repository.resolve(one, toolchain)] if generation else []
    return generation is not None and not any(
        repository.resolve(one, other) for one in missing for other in generation.toolchains
    )


@invalid_value.also(Severity.ERROR, site=True, when_touched=True, mentions=["skipsteps", "skip_steps"])
def _steps(easyconfig: Easyconfig) -> Iterator[Finding]:
    for setting in easyconfig.find("skipsteps"):
        for step in setting.value.items:
            if step.text is not None and step.text not in easyconfig.knowledge.steps:
                yield unknown_value(step, "a step", easyconfig.knowledge.steps)
            elif step.text == "fetch" and setting.section is easyconfig and easyconfig.checksums:
                message = "Without the `fetch` step no checksum is verified. Do not skip it"
                yield Finding(step, message, fix=Fix.unsafe("Keep the step", step.remove()), site=False)


@invalid_value.also(Severity.ERROR, site=True, when_touched=True, mentions=["hidden"])
def _hidden_dependencies(easyconfig: Easyconfig) -> Iterator[Finding]:
    visible = [one for one in easyconfig.all_dependencies if one.parameter != "hiddendependencies"]
    known = {one.requirement[:3] for one in visible if one.requirement}
    unknown = {one.name for one in visible if one.requirement is None}
    for hidden in easyconfig.all_dependencies if easyconfig.knows_all_dependencies else ():
        if hidden.parameter != "hiddendependencies" or hidden.requirement is None:
            continue
        if hidden.requirement[:3] not in known and hidden.name not in unknown:
            message = f"`{hidden.requirement}` is hidden but no dependency. List it under `dependencies` too"
            yield Finding(hidden, message)


@invalid_value.also(Severity.ERROR, site=True, when_touched=True, mentions=["git_config"])
def _tag_and_commit(easyconfig: Easyconfig) -> Iterator[Finding]:
    for value, kind, _ in keyed_dicts(easyconfig):
        tag, commit = value.get("tag"), value.get("commit")
        if kind == "git_config" and tag and commit and tag.text and commit.text:
            yield Finding(tag, "`git_config` takes a `tag` or a `commit`, not both. Remove one")


@invalid_value.also(Severity.ERROR, when_touched=True)
def _formatted_lists(easyconfig: Easyconfig) -> Iterator[Finding]:
    """With any other number of placeholders than one, Python raises an error, which broken-template reports."""
    for node in ast.walk(easyconfig.tree) if re.search(r"%[\s(\\]*\[", easyconfig.source.text) else ():
        if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and isinstance(node.right, ast.List)):
            continue
        text = str(node.left.value) if isinstance(node.left, ast.Constant) else ""
        if len(node.right.elts) != 1 and re.findall(r"%(.)", text.replace("%%", "")) in (["s"], ["r"]):
            message = "`%` writes out this list with its brackets (F507). Join its items, as in `' '.join([...])`"
            yield Finding(easyconfig.source.span_of(node.right), message)
