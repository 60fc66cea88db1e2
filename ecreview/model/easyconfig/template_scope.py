"""Which templates have a value where, and whose value that is."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection

from ecreview.knowledge.tables import table
from ecreview.model.easyconfig.sections import Defaults, Easyconfig, Section, Setting
from ecreview.storage.memory import remembered

_FACTS = table("templates")
_NOT_HANDED_DOWN = ("sanity_check_", "modextra", "sources", "data_sources", "source_tmpl", "source_urls")
_TEMPLATE_BY_CODE = {"name": "name", "name.lower()": "namelower", "version": "version"}


def missing_for_template(section: Section, name: str) -> str | None:
    """What one of the framework's templates lacks here: a dependency, such as `Python`, or `version` for a longer one.

    None if it has a value, or may get one during the build. What the top level has, every section has.
    """
    easyconfig = section.easyconfig
    name = easyconfig.knowledge.template_aliases.get(name, name)
    if name in easyconfig.templates:
        return None
    if name.startswith("version_"):
        # Extensions and components may supply the value, even for what they inherit.
        has_parts = easyconfig.get("exts_list") or easyconfig.get("components")
        return None if has_parts or easyconfig.version is None else "version"
    if not name.endswith("ver"):
        return None
    prefix = re.sub(r"(?:maj|min|short)?ver$", "", name)
    software: str | None = _FACTS["software_by_prefix"].get(prefix)
    return None if software is None or _may_be_provided(section, prefix) else software


def _may_be_provided(section: Section, prefix: str) -> bool:
    easyconfig = section.easyconfig
    knowledge, toolchain, dependencies = easyconfig.knowledge, easyconfig.toolchain, easyconfig.all_dependencies
    if not easyconfig.knows_all_dependencies or any(one.is_external for one in dependencies):
        return True
    # The easyblocks of Python and its kin provide for their own extensions.
    names = [*(one.name for one in dependencies), None if section is easyconfig else easyconfig.name]
    if any(knowledge.template_prefixes.get(name.lower()) == prefix for name in names if name):
        return True
    if toolchain is None or toolchain.name not in knowledge.toolchain_names:
        return True
    return prefix == "cuda" and toolchain.name not in _FACTS["toolchains_without_cuda"]


def is_easyblock_template(setting: Setting, name: str) -> bool:
    """Whether a known easyblock of the file fills in this name here, although the framework has no such template."""
    easyconfig, providers = setting.section.easyconfig, _FACTS["easyblocks_by_template"].get(name, ())
    return name in _FACTS["templates_by_parameter"].get(setting.name, ()) or any(
        section.easyblock is not None and section.easyblock.is_a(*providers) for section in easyconfig.sections
    )


def has_own_templates(setting: Setting) -> bool:
    """Whether `%(name)s` and `%(version)s` in it always mean those of its own section.

    They do not in defaults, nor in a setting that extensions or components inherit: each fills in its own.
    """
    section, easyconfig = setting.section, setting.section.easyconfig
    if section is not easyconfig:
        return not isinstance(section, Defaults)
    has_extensions = bool(easyconfig.items("exts_list"))
    if setting.name == "source_urls" and has_extensions:
        return easyconfig.easyblock is not None and not easyconfig.easyblock.is_a("Bundle")
    is_inherited = easyconfig.items("components") or (has_extensions and setting.name != "postinstallcmds")
    return setting.name.startswith(_NOT_HANDED_DOWN) or not is_inherited


def template_for(section: Section, code: str) -> str | None:
    """The template that always gives here what this code gives, such as `%(namelower)s` for `name.lower()`.

    In an extension `name` is still the bundle's, and a loop may bind a name anew: then there is none.
    """
    if code not in _TEMPLATE_BY_CODE:
        return None
    easyconfig, name = section.easyconfig, code.partition(".")[0]
    assignments = easyconfig.assignments_to(name)
    if len(assignments) != 1 or assignments[0].value.text != section.templates.get(name):
        return None
    return None if name in _loop_variables(easyconfig) else f"%({_TEMPLATE_BY_CODE[code]})s"


@remembered
def _loop_variables(easyconfig: Easyconfig) -> Collection[str]:
    nodes = ast.walk(easyconfig.tree) if "for " in easyconfig.source.text else ()
    targets = (node.target for node in nodes if isinstance(node, (ast.For, ast.comprehension)))
    return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
