"""What a file says, in EasyBuild's own terms, so that two spellings of it compare equal."""

from collections import defaultdict

from benchmarks.oracle import parsed_by_easybuild

DEPENDENCIES = ("dependencies", "builddependencies", "hiddendependencies")
PARTS = {"exts_list": "exts_default_options", "components": "default_component_specs"}


def _main_names(settings):
    from easybuild.framework.easyconfig.easyconfig import is_local_var_name
    from easybuild.framework.easyconfig.parser import ALTERNATIVE_EASYCONFIG_PARAMETERS

    aliases = ALTERNATIVE_EASYCONFIG_PARAMETERS
    return {aliases.get(name, name): value for name, value in settings.items() if not is_local_var_name(name)}


class _Templates(defaultdict):
    def __missing__(self, name):
        return f"<{name}>"


def _filled(settings, inherited):
    from easybuild.framework.easyconfig.easyconfig import resolve_template
    from easybuild.framework.easyconfig.templates import ALTERNATIVE_EASYCONFIG_TEMPLATES, template_constant_dict

    config = {"versionsuffix": "", "github_account": "%(namelower)s", **inherited, **settings}
    lists = [config.get(name) or [] for name in DEPENDENCIES[:2]]
    config["dependencies"] = [one for both in lists for one in both if isinstance(one[0], str)]
    config["cuda_compute_capabilities"] = None
    values = _Templates(
        None, {name: value for name, value in template_constant_dict(config).items() if value is not None}
    )
    for _ in range(2):
        values.update({new: values[old] for new, old in ALTERNATIVE_EASYCONFIG_TEMPLATES.items()})
        values.update(resolve_template(dict(values), values))
    return resolve_template(settings, values)


def written_values(text, arch):
    """By EasyBuild's parser, with templates filled in. An extension's options are keyed by `exts_list/0/option`."""
    top = _main_names(parsed_by_easybuild(f"ARCH = {arch!r}\n{text}"))
    values = _filled({name: value for name, value in top.items() if name not in {*PARTS, *PARTS.values()}}, {})
    for name in DEPENDENCIES:
        if name in values:
            values[name] = sorted(values[name], key=repr) if f"\n{name} = {{" in text else values[name]
    for parameter, defaults in PARTS.items():
        for index, part in enumerate(top.get(parameter, ())):
            fields = _filled({"part": [part] if isinstance(part, str) else part[:2]}, top)["part"]
            options = {**top.get(defaults, {}), **(part[2] if len(fields) == 2 and len(part) > 2 else {})}
            own = _filled({**_main_names(options), **dict(zip(("name", "version"), fields))}, top)
            values.update({f"{parameter}/{index}/{name}": value for name, value in own.items()})
    return values
