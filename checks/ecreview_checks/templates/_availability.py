"""Which templates have a value in a given file."""

from __future__ import annotations

import re

from ecreview.api import Easyconfig, Setting, is_helper_name, nearest

# From easybuild-easyblocks 5.4.1: what each easyblock adds to `template_values`.
_OF_EASYBLOCKS = {
    "cudaarch": ("EB_CUDA",),
    "cudnnarch": ("EB_cuDNN",),
    "excluded_tests": ("EB_PyTorch",),
    "jdkarch": ("EB_Java",),
    "mapped_arch": ("EB_VSCode", "EB_code_minus_server"),
    "orcaarch": ("EB_ORCA",),
    "python": ("PythonPackage", "PythonBundle", "EB_Python"),
}
# Parameters that their reader formats once more, with values of its own.
_OF_PARAMETERS = {"exts_filter": ("ext_name", "ext_version", "src"), "cmds_map": ("source", "target")}
_SOFTWARE = {"cuda": "CUDA", "java": "Java", "perl": "Perl", "py": "Python", "r": "R"}
_VERSION_PARTS = {
    "version_minor": 2,
    "version_major_minor": 2,
    "version_patch": 3,
    "version_minor_patch": 3,
    "version_major_minor_patch": 3,
}
# Other toolchains may bring CUDA, and with it its templates.
_WITHOUT_CUDA = ("system", "GCCcore", "GCC", "gompi", "gfbf", "foss", "intel-compilers", "iimpi", "iimkl", "intel")


def why_unavailable(easyconfig: Easyconfig, name: str, setting: Setting | None = None) -> str | None:
    """For one of the framework's templates. Without a setting: whether it may lack a value anywhere in the file."""
    name = easyconfig.knowledge.template_aliases.get(name, name)
    if name in _VERSION_PARTS:
        version = easyconfig.version
        if version is None or name in easyconfig.templates:
            return None
        # Extensions and components may supply the value, even for what they inherit.
        if easyconfig.get("exts_list") or easyconfig.get("components"):
            return None
        return f"the version, {version}, has fewer than {_VERSION_PARTS[name]} parts between dots. Use `%(version)s`"
    match = re.fullmatch(r"(cuda|java|perl|py|r)(|maj|min|short)ver", name) if name.endswith("ver") else None
    if match is None or name in easyconfig.templates or not easyconfig.knows_all_dependencies:
        return None
    prefixes = easyconfig.knowledge.template_prefixes
    if any(
        one.is_external or prefixes.get((one.name or "").lower()) == match[1] for one in easyconfig.all_dependencies
    ):
        return None
    # The easyblocks of Python and its kin provide for their own extensions.
    if setting and setting.section is not easyconfig and prefixes.get((easyconfig.name or "").lower()) == match[1]:
        return None
    toolchain = easyconfig.toolchain
    if toolchain is None or toolchain.name not in easyconfig.knowledge.toolchain_names:
        return None
    if match[1] == "cuda" and toolchain.name not in _WITHOUT_CUDA:
        return None
    software = _SOFTWARE[match[1]]
    return f"{software} is not among the direct dependencies. Add it to `dependencies`"


def why_unknown(setting: Setting, name: str) -> str | None:
    """For a name that is none of the framework's templates: advice, or None if something else may fill it in."""
    easyconfig = setting.section.easyconfig
    if name in _OF_PARAMETERS.get(setting.name, ()):
        return None
    easyblocks = [section.easyblock for section in (easyconfig, *easyconfig.components, *easyconfig.extensions)]
    if any(one is not None and one.is_a(*_OF_EASYBLOCKS.get(name, ())) for one in easyblocks):
        return None
    is_variable = name in easyconfig.variables and (easyconfig.easyblock is not None or is_helper_name(name))
    if is_variable or name in easyconfig.knowledge.constants:
        return f"To put in the value, write `{{{name}}}` in an f-string"
    # An easyblock from elsewhere may define templates, though hardly one so like the framework's.
    if easyconfig.easyblock is None and not nearest(name, easyconfig.knowledge.templates, 0.85):
        return None
    return f"If it is meant literally, write `%%({name})s`"
