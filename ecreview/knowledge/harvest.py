"""What the installed EasyBuild knows. Runs in a process of its own, once for each installation."""

from __future__ import annotations

import ast
import importlib
import inspect
import json
import pkgutil
import re
from collections.abc import Iterable
from typing import Any

from ecreview.knowledge import harvest_toolchains
from ecreview.knowledge.encoding import encode
from ecreview.knowledge.harvest_help import help_texts

Facts = dict[str, Any]

# Results never depend on the host.
HOST_CONSTANTS = ["HOME", "OS_NAME", "OS_TYPE", "OS_VERSION", "SYS_PYTHON_VERSION"]
FIXED_CONSTANTS = {"ARCH": "x86_64", "SHLIB_EXT": "so"}
_EMPTY = r"^(None|\[\]|\{\})$|get_easyconfig_parameter_default\("


def parameters() -> Facts:
    from easybuild.framework.easyconfig import default, easyconfig, licenses, parser
    from easybuild.tools.config import DEFAULT_MODULECLASSES

    deprecated = {old: new for old, (new, _) in parser.DEPRECATED_EASYCONFIG_PARAMETERS.items()}
    return {
        "parameters": encode({name: spec[0] for name, spec in default.DEFAULT_CONFIG.items()}),
        "mandatory_parameters": list(easyconfig.MANDATORY_PARAMS),
        "iterated_parameters": list(easyconfig.ITERATE_OPTIONS),
        "parameter_aliases": parser.ALTERNATIVE_EASYCONFIG_PARAMETERS,
        # EasyBuild handles `parallel` in code, not in its table.
        "deprecated_parameters": {**deprecated, "parallel": "maxparallel"},
        "removed_parameters": parser.REPLACED_PARAMETERS,
        "module_classes": [name for name, _ in DEFAULT_MODULECLASSES],
        "licenses": sorted(licenses.EASYCONFIG_LICENSES_DICT),
    }


def templates() -> Facts:
    from easybuild.framework.easyconfig import templates
    from easybuild.framework.easyconfig.format.pyheaderconfigobj import build_easyconfig_constants_dict

    constants = {**build_easyconfig_constants_dict(), **FIXED_CONSTANTS}
    prefixes = templates.TEMPLATE_SOFTWARE_VERSIONS
    names = [
        *templates.TEMPLATE_NAMES_EASYCONFIG,
        *templates.TEMPLATE_NAMES_CONFIG,
        *(f"{name}lower" for name in templates.TEMPLATE_NAMES_LOWER),
        *templates.TEMPLATE_NAMES_EASYBLOCK_RUN_STEP,
        *templates.TEMPLATE_NAMES_DYNAMIC,
        *(f"{prefix}{part}ver" for prefix in prefixes.values() for part in ("", "maj", "min", "short")),
    ]
    return {
        "constants": encode({name: value for name, value in constants.items() if name not in HOST_CONSTANTS}),
        "constant_aliases": templates.ALTERNATIVE_EASYCONFIG_TEMPLATE_CONSTANTS,
        "host_constants": HOST_CONSTANTS,
        "templates": sorted(set(names)),
        "template_aliases": templates.ALTERNATIVE_EASYCONFIG_TEMPLATES,
        "template_prefixes": {name.lower(): prefix for name, prefix in prefixes.items()},
    }


def toolchains() -> Facts:
    from easybuild.tools.toolchain.toolchain import SEARCH_PATH
    from easybuild.tools.toolchain.utilities import search_toolchain

    found: Facts = {}
    classes = search_toolchain("")[1]
    for toolchain in classes:
        below = toolchain.SUBTOOLCHAIN or []
        choices = [
            [one] if isinstance(one, str) else list(one) for one in ([below] if isinstance(below, str) else below)
        ]
        tables = [
            getattr(toolchain, name) for name in dir(toolchain) if re.fullmatch(r"\w+_(SHARED|UNIQUE)_OPTS", name)
        ]
        # Two classes may share a name, as the old NVHPC and the new do.
        if toolchain.NAME not in found:
            found[toolchain.NAME] = {"subtoolchains": [], "options": {}, "is_composite": False}
            found[toolchain.NAME]["supported_since"] = _supported_since(toolchain)
        facts = found[toolchain.NAME]
        facts["subtoolchains"] += [choice for choice in choices if choice not in facts["subtoolchains"]]
        facts["options"].update({name: spec[0] for table in tables if table for name, spec in table.items()})
        facts["is_composite"] |= len(toolchain.__bases__) > 1
        facts["variables"] = sorted({*facts.get("variables", ()), *harvest_toolchains.variables(toolchain)})
        facts["exclusive_options"] = harvest_toolchains.option_groups(toolchain)
        idle = harvest_toolchains.idle_options(toolchain, facts["options"])
        facts["idle_options"] = {name: idle[name] for name in idle if name in facts.get("idle_options", idle)}
    return {
        "toolchains": {name: json.dumps(encode(facts)) for name, facts in found.items()},
        "toolchain_option_choices": {
            f"search-path-{kind.replace('_', '-')}": list(choices) for kind, choices in SEARCH_PATH.items()
        },
        "toolchains_by_class": {toolchain.__name__: toolchain.NAME for toolchain in classes},
    }


def _supported_since(toolchain: Any) -> str | None:
    """Asks the real class, at each version that an `is_deprecated` of its own or of an ancestor names."""
    from easybuild.tools import LooseVersion

    def is_deprecated(version: str) -> bool:
        return bool(toolchain(version=version, tcdeps=[]).is_deprecated())

    methods = [vars(owner)["is_deprecated"] for owner in toolchain.__mro__ if "is_deprecated" in vars(owner)]
    named = _strings(node for method in methods for node in _nodes(method))
    versions = sorted((one for one in named if re.fullmatch(r"\d+(\.\d+)*[ab]?", one)), key=LooseVersion)
    if len(methods) < 2 or not is_deprecated("1"):  # the base class's own says no to all
        return ""
    return None if is_deprecated("9999") else next((one for one in versions if not is_deprecated(one)), "")


def _easyblock(easyblock: Any) -> Facts:
    from easybuild.framework.easyconfig.default import MANDATORY

    options = easyblock.extra_options()
    return {
        "ancestors": [base.__name__ for base in easyblock.__mro__ if base is not object],
        "options": {name: spec[0] for name, spec in options.items()},
        "mandatory_options": [name for name, spec in options.items() if spec[2] == MANDATORY],
    }


def _deprecations(easyblock: Any) -> list[tuple[str, str, str | None]]:
    """The help text tells which options are deprecated. The call of `log.deprecated` tells when they end.

    Each comes as the table that it belongs in, its name and its successor.
    """
    from easybuild.framework.easyconfig.default import DEFAULT_CONFIG
    from easybuild.tools import LooseVersion
    from easybuild.tools.version import VERSION

    options = easyblock.extra_options()
    names = [name for name, spec in options.items() if re.search(r"(?i)(^|\()deprecated\b", str(spec[1]))]
    owners = [one for one in easyblock.__mro__ if names and one.__module__.startswith("easybuild.easyblocks.")]
    calls = [
        (str(node.args[0].value), str(node.args[1].value))
        for owner in owners
        for node in _nodes(owner)
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("log.deprecated") and len(node.args) > 1
        if isinstance(node.args[0], ast.Constant) and isinstance(node.args[1], ast.Constant)
    ]
    current, found = {*options, *DEFAULT_CONFIG}.difference(names), []
    for name in names:
        own = [(message, end) for message, end in calls if name in re.findall(r"\w+", message)]
        words = re.findall(r"\w+_\w+", " ".join([options[name][1], *(message for message, _ in own)]))
        table = "removed_options" if any(LooseVersion(end) <= VERSION for _, end in own) else "deprecated_options"
        found.append((table, name, next((word for word in words if word in current), None)))
    return found


def easyblocks() -> Facts:
    import easybuild.easyblocks
    from easybuild.framework import easyblock
    from easybuild.tools import filetools, hooks

    found, classes = {}, []
    former: Facts = {"deprecated_options": {}, "removed_options": {}}
    for module in pkgutil.walk_packages(easybuild.easyblocks.__path__, "easybuild.easyblocks."):
        # The letter folders are also on the package's path, so their modules come up twice. R's is hidden by `r/`.
        if re.match(r"easybuild\.easyblocks\.\w\.\w\w", module.name):
            continue
        for name, member in vars(importlib.import_module(module.name)).items():
            if inspect.isclass(member) and issubclass(member, easyblock.EasyBlock) and member.__module__ == module.name:
                found[name] = json.dumps(encode(_easyblock(member)))
                classes.append(member)
                for table, option, successor in _deprecations(member):
                    former[table].setdefault(name, {})[option] = successor
    return {
        **former,
        "easyblocks": found,
        "help": help_texts(classes),
        "class_name_escapes": {key: word for key, word in filetools.STRING_ENCODING_CHARMAP.items() if len(key) == 1},
        "steps": list(hooks.STEP_NAMES),
        "skippable_steps": [name for name, *_, is_skippable in easyblock.EasyBlock.get_steps() if is_skippable],
        "hooks": list(hooks.KNOWN_HOOKS),
    }


def _nodes(function: Any) -> list[ast.AST]:
    source = inspect.getsource(function)
    return list(ast.walk(ast.parse(f"if True:\n{source}" if source[0].isspace() else source)))


def _strings(nodes: Iterable[ast.AST]) -> list[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return sorted({part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)})


def _asked_of(function: Any, method: str) -> list[str]:
    """The first arguments of its calls to a method, such as `source.pop`."""
    calls = (node for node in _nodes(function) if isinstance(node, ast.Call) and node.args)
    keys = (call.args[0] for call in calls if ast.unparse(call.func) == method)
    return _strings(key for key in keys if isinstance(key, ast.Constant))


def _emptied_by(function: Any, config: str) -> list[str]:
    """The parameters that it sets to nothing or to their default, one by one or in a loop."""
    nodes, keys = _nodes(function), list[ast.AST]()
    for node in nodes:
        if isinstance(node, ast.Assign) and re.search(_EMPTY, ast.unparse(node.value)):
            keys += [
                one.slice for one in node.targets if isinstance(one, ast.Subscript) and ast.unparse(one.value) == config
            ]
    names = {ast.unparse(key) for key in keys}
    keys += [one.iter for one in nodes if isinstance(one, ast.For) and ast.unparse(one.target) in names]
    return sorted({*_strings(keys), *(one for key in keys for one in _bound_to(function, ast.unparse(key)))})


def _bound_to(function: Any, name: str) -> list[str]:
    """The strings that it assigns to a variable, or runs one through."""
    nodes = _nodes(function)
    assigned = [one.value for one in nodes if isinstance(one, ast.Assign) and ast.unparse(one.targets[0]) == name]
    looped = [one.iter for one in nodes if isinstance(one, ast.For) and ast.unparse(one.target) == name]
    return _strings([*assigned, *looped])


def keys() -> Facts:
    """What EasyBuild keeps in its code and not in a table. What a later release writes otherwise comes out empty."""
    from easybuild.easyblocks.generic.bundle import Bundle
    from easybuild.easyblocks.generic.cargo import CRATESIO_SOURCE
    from easybuild.framework.easyblock import PYPI_PKG_URL_PATTERN, EasyBlock
    from easybuild.framework.easyconfig.format.pyheaderconfigobj import build_easyconfig_variables_dict
    from easybuild.framework.extension import Extension
    from easybuild.tools import config, filetools

    return {
        "retired_variables": sorted(build_easyconfig_variables_dict()),
        "source_keys": _asked_of(EasyBlock.fetch_source, "source.pop"),
        "git_config_keys": _asked_of(filetools.get_source_tarball_from_git, "git_config.pop"),
        "patch_keys": _bound_to(filetools.create_patch_info, "valid_keys"),
        "patch_endings": [f".patch{ending}" for ending in ("", *filetools.ZIPPED_PATCH_EXTS)],
        "archive_endings": sorted(filetools.EXTRACT_CMDS),
        "extension_keys": [*_asked_of(EasyBlock.collect_exts_file_info, "ext_options.get"), "modulename"],
        "reset_for_extensions": _emptied_by(Extension.__init__, "self.cfg"),
        "reset_for_components": _emptied_by(Bundle.__init__, "comp_cfg"),
        "bundle_checksums_come_last": "checksums" in _emptied_by(Bundle.__init__, "self.cfg"),
        "addresses": {
            "mirrors": list(config.DEFAULT_EXTRA_SOURCE_URLS),
            "fallbacks": list(map(list, getattr(filetools, "FALLBACK_SOURCE_URLS", ()))),
            "crates": CRATESIO_SOURCE,
            "pypi": PYPI_PKG_URL_PATTERN,
        },
    }


def harvest() -> Facts:
    from easybuild.tools.version import VERSION

    # Each easyblock and toolchain is JSON within the JSON, decoded only by a run that meets it.
    return {"version": str(VERSION), **parameters(), **templates(), **toolchains(), **easyblocks(), **keys()}
