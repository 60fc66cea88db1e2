"""EasyBuild's own parser, which executes what it reads: only for files that are trusted."""

import functools
import json
import logging
import os
import re
import socket
import warnings

from tests.support import LMOD, RELEASE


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


def start_easybuild(scratch, *more_arguments):
    """Ready to make easyblock instances, which may connect nowhere."""
    os.environ["LMOD_CMD"] = LMOD
    socket.socket.connect = socket.getaddrinfo = _refuse_network
    spare_lmod()
    from easybuild.tools.options import set_up_configuration

    arguments = [f"--prefix={scratch}", f"--robot-paths={RELEASE}", "--ignore-osdeps", "--optarch=GENERIC"]
    arguments += ["--allow-use-as-root-and-accept-consequences", "--cuda-compute-capabilities=8.0"]
    arguments += ["--disable-show-progress-bar", "--disable-trace", "--filter-env-vars=LD_LIBRARY_PATH"]
    set_up_configuration(args=[*arguments, *more_arguments], silent=True)
    logging.disable(logging.CRITICAL)
    from easybuild.easyblocks.generic import configuremake

    configuremake.obtain_config_guess = lambda *_, **__: None  # which it would download beside the sources


def _refuse_network(*arguments, **_):
    raise SystemExit(f"An easyblock reached for the network: {arguments}")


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
