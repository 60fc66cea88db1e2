"""EasyBuild's own parser, which executes what it reads: only for released files and our own."""

import json
import logging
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


def as_json(data):
    return json.loads(json.dumps(data, default=lambda one: list(one) if isinstance(one, set) else repr(one)))


def differences(expected, shown):
    """The names whose values differ. A set has no order, so neither has its list."""

    def normal(name, data):
        return sorted(map(repr, data)) if isinstance(expected.get(name), set) else data

    converted = as_json(expected)
    return [
        name
        for name in sorted({*expected, *shown})
        if name not in expected or name not in shown or normal(name, converted[name]) != normal(name, shown[name])
    ]
