"""What EasyBuild's real easyblocks make of a file: how a dropped default is confirmed."""

import contextlib
import re
from unittest import mock

from benchmarks.built_values import DEPENDENCIES

_MOST_HEIRS = 5
_NOT_FOR_PARTS = ("modextravars", "options", "sanity_check_paths")


class _Reached(Exception):
    pass


def tolerate_missing_stack():
    """A site's toolchains, dependencies and groups may be defined elsewhere. Both sides get the same stand-ins."""
    from easybuild.framework import easyblock
    from easybuild.framework.easyconfig import easyconfig
    from easybuild.tools.build_log import EasyBuildError

    find, get_toolchain = easyconfig.robot_find_subtoolchain_for_dep, easyconfig.get_toolchain

    def find_or_assume(dependency, *arguments, **options):
        with contextlib.suppress(EasyBuildError, KeyError, TypeError):
            return find(dependency, *arguments, **options)

    def get_or_assume(toolchain, options, *arguments, **more):
        with contextlib.suppress(EasyBuildError, TypeError):
            return get_toolchain(toolchain, options, *arguments, **more)
        stand_in = get_toolchain({"name": "gompi", "version": "2025b"}, {}, *arguments, **more)
        dict.update(stand_in.options, options or {})
        return stand_in

    easyconfig.robot_find_subtoolchain_for_dep, easyconfig.get_toolchain = find_or_assume, get_or_assume
    easyconfig.EasyConfig.expect_resolved_template_values = False
    easyblock.use_group = lambda name: (name, 0)


def loaded_values(path, names):
    """For names as `written_values` has them. A top-level one comes with what the parts inherit of it."""
    from easybuild.framework.easyconfig.easyconfig import EasyConfig

    needs_easyblock = not {*names} <= {*DEPENDENCIES, "toolchain", "toolchainopts"}
    # EasyBuild 5 refuses the former name of the system toolchain.
    text = re.sub(r"""(['"])dummy\1""", "'system'", path.read_text(encoding="utf-8-sig"))
    config = EasyConfig(str(path), rawtxt=text, validate=False, extra_options=None if needs_easyblock else {})
    config.path = str(path)  # for an easyblock that reads the file again
    with config.allow_unresolved_templates():
        return _values(config, names)


def _values(config, names):
    from easybuild.framework.easyblock import get_easyblock_instance

    own = [name for name in names if "/" not in name]
    values = {name: _modules(config, name) for name in own if name in DEPENDENCIES}
    if "toolchainopts" in own:
        values["toolchainopts"] = dict(config.toolchain.options)
    if "toolchain" in own:
        values["toolchain"] = config["toolchain"]["name"] == "system" or config["toolchain"]
    own = [name for name in own if name not in values]
    if len(values) == len(names):
        return values
    block = get_easyblock_instance({"ec": config})
    try:
        values.update({name: [_value(block, name)] for name in own})
        places = [name.split("/") for name in names if "/" in name]
        parts = _parts(block, {int(index) for kind, index, _ in places if kind == "exts_list"}, with_heirs=bool(own))
        for name in (name for name in own if name not in _NOT_FOR_PARTS):
            values[name] += [_value(part, name) for part in parts.values()]
        values.update({"/".join(place): _value(parts[place[0], int(place[1])], place[2]) for place in places})
    finally:
        block.close_log()
    return values


def _modules(config, name):
    """Each once. The build has the run-time dependencies too."""

    def listed(name):
        return [one["full_mod_name"] for item in config[name] for one in (item if isinstance(item, list) else [item])]

    loaded = listed("dependencies") if name == "builddependencies" else ()
    return [one for one in dict.fromkeys(listed(name)) if one not in loaded]


def _parts(block, indices, *, with_heirs):
    parts = {("components", index): one for index, (_, one) in enumerate(getattr(block, "comp_instances", ()))}
    count = len(block.cfg.get_ref("exts_list"))
    indices = sorted({*indices, *range(min(count, _MOST_HEIRS) if with_heirs else 0)})
    if indices:
        with contextlib.suppress(Exception):  # some look at the build directory as well
            block.prepare_for_extensions()
        block.cfg.template_values["start_dir"] = ""
        block.obtain_file = lambda name, **_: None if name == "checksums.json" else name
        every = block.collect_exts_file_info(fetch_files=True, verify_checksums=False)
        block.exts = [every[index] for index in indices]
        block.init_ext_instances()
        parts.update({("exts_list", index): one for index, one in zip(indices, block.ext_instances)})
    return parts


def _value(block, name):
    from easybuild.framework.extension import get_modulenames

    is_extension = getattr(block, "is_extension", False)
    if name == "easyblock":
        return type(block).__name__
    if name == "build_type" and hasattr(type(block), name):
        return block.build_type
    if name == "modulename" and name not in block.cfg:
        return get_modulenames(block, use_name_for_false=False)
    if name == "source_tmpl" and is_extension:
        return block.src
    if name == "options":
        return block.options
    if name == "modextravars" and not is_extension:
        block.update_config_template_run_step()
        return sorted(set(block.make_module_extra().splitlines()))
    if name == "sanity_check_paths" and not is_extension:
        return _checked_paths(block)
    with block.cfg.allow_unresolved_templates():
        value = block.cfg[name] if name in block.cfg else block.options.get(name) if is_extension else None
    return value if value not in ("", [], {}) or not isinstance(_default(name), (list, dict)) else "empty"


def _default(name):
    from easybuild.framework.easyconfig.default import DEFAULT_CONFIG

    return DEFAULT_CONFIG.get(name, [None])[0]


def _checked_paths(block):
    """Runs the easyblock's sanity check up to where the framework has the paths, with no module to load."""
    from easybuild.easyblocks.generic import pythonpackage
    from easybuild.framework.easyblock import EasyBlock
    from easybuild.framework.extension import Extension

    def stop(self, custom_paths=None, custom_commands=None, **_):
        paths = self._sanity_check_step_common(custom_paths, custom_commands)[0]
        raise _Reached({key: [self.cfg.resolve_template(one) for one in paths[key]] for key in paths})

    block.update_config_template_run_step()
    block.sanity_check_module_loaded, block.python_cmd, block.pylibdir = True, "python", "lib"
    with contextlib.ExitStack() as stack:
        for owner, name, stand_in in (
            (EasyBlock, "sanity_check_step", stop),
            (Extension, "sanity_check_step", lambda _: (True, "")),
            (block.modules_tool, "list", lambda: [{"mod_name": block.short_mod_name}]),
            (pythonpackage, "run_pip_check", mock.Mock()),
            (pythonpackage, "run_pip_list", mock.Mock()),
        ):
            stack.enter_context(mock.patch.object(owner, name, stand_in))
        try:
            block.sanity_check_step()
        except _Reached as reached:
            return reached.args[0]
    raise RuntimeError("the easyblock checks no paths")
