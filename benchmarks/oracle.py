"""EasyBuild's own parser, which executes what it reads: only for released files and our own."""

import functools
import json
import logging
import re
import warnings


def parsed_by_easybuild(text):
    """The names and values, as JSON data."""
    from easybuild.framework.easyconfig.parser import EasyConfigParser

    logging.disable(logging.CRITICAL)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        parameters = EasyConfigParser(rawcontent=text).get_config_dict(validate=False)
    parameters.pop("__builtins__", None)
    return parameters


def spare_lmod():
    """No module is installed, and asking Lmod so for each dependency would take most of the time. Call this first."""
    from easybuild.tools import modules

    modules.Lmod.exist = lambda self, names, **_: [False] * len(names)
    modules.Lmod.available = lambda self, *_, **__: []
    modules.modules_tool = functools.cache(modules.modules_tool)


def as_json(data):
    return json.loads(json.dumps(data, default=lambda one: list(one) if isinstance(one, set) else repr(one)))


def differences(text, shown):
    """The names whose values differ. EasyBuild turns a set into a list in any order, so there order does not count."""
    expected = as_json(parsed_by_easybuild(text))

    def normal(name, data):
        return sorted(map(repr, data)) if isinstance(data, list) and re.search(rf"^{name} = \{{", text, re.M) else data

    return [
        name
        for name in sorted({*expected, *shown})
        if name not in expected or name not in shown or normal(name, expected[name]) != normal(name, shown[name])
    ]
