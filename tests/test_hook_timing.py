"""What mistimed-access says of hooks, judged by what the real `eb` does with them."""

import subprocess

import pytest

from ecreview.api import table
from tests.support import NEEDS_LMOD, eb_command

HOOKS = table("hooks")
LAST_HOOKS = {name: hook for hook, names in HOOKS["last_hook_to_change"].items() for name in names}
# A value for some parameters of the table, and what it leaves in the record or the module.
CHANGES = {
    "toolchainopts": ("{'rpath': False}", "rpath=False"),
    "maxparallel": ("1", "jobs=1"),
    "sources": ("[{'filename': 'toy.txt', 'extract_cmd': 'record fetched %s'}]", "fetched"),
    "allow_system_deps": ("[('host', '7')]", "host=7"),
    "configopts": ("'CONFIGURED'", "CONFIGURED"),
    "buildopts": ("'BUILT'", "BUILT"),
    "testopts": ("'TESTED'", "TESTED"),
    "installopts": ("'INSTALLED'", "INSTALLED"),
    "postinstallcmds": ("['record POLISHED']", "POLISHED"),
    "sanity_check_commands": ("['record CHECKED']", "CHECKED"),
    "modextravars": ("{'EXPORTED': '1'}", "EXPORTED"),
}
EASYBLOCK = """\
from easybuild.easyblocks.generic.configuremake import ConfigureMake

class Toy(ConfigureMake):
    def obtain_config_guess(self, *args, **kwargs):
        return None

    def determine_build_and_host_type(self):
        return None, None
"""
EASYCONFIG = """\
easyblock = 'Toy'
name = '{name}'
version = '1.0'
homepage = 'https://example.org'
description = 'A toy.'
toolchain = SYSTEM
configure_cmd = 'record jobs=%(parallel)s host=$EBVERSIONHOST'
build_cmd = test_cmd = 'record'
install_cmd = 'touch %(installdir)s/toy && record'
sanity_check_paths = {{'files': [], 'dirs': ['.']}}
moduleclass = 'tools'
"""
PROBES = """
import os

def note(text):
    with open(os.environ['RECORD'], 'a') as record:
        print(text, file=record)

def probe(ec):
    ec['dependencies'] = [('zlib', '1.3.1')]
    for name in {attributes}:
        try:
            value = getattr(ec, name)
            callable(value) and value()
        except Exception:
            note('fails: ' + name)
    ec['dependencies'], ec['builddependencies'] = [], []
    ec.toolchain.name
    ec['toolchainopts'] = {{'rpath': False}}

"""
ATTRIBUTES = [*HOOKS["need_parsed_dependencies"], *HOOKS["unset_while_parsing"], *HOOKS["only_of_the_easyblock"]]

pytestmark = NEEDS_LMOD


def hook_file(hooks):
    """Each change is made for `timely` in the last hook that can make it, and for `late` in the next one."""
    steps = [hook for hook in hooks if hook.startswith(("pre_", "post_")) and "loop" not in hook]
    bodies = {"parse_hook": ["if config.name == 'probed': probe(config)"]}
    for name, (value, _) in CHANGES.items():
        last = LAST_HOOKS[name]
        following = steps[0] if last == "parse_hook" else steps[steps.index(last) + 1]
        for hook, software in ((last, "timely"), (following, "late")):
            bodies.setdefault(hook, []).append(f"if config.name == '{software}': config['{name}'] = {value}")
    bodies["post_prepare_hook"].append("note('rpath=%s' % subject.toolchain.options['rpath'])")
    text = PROBES.format(attributes=ATTRIBUTES)
    for hook, lines in bodies.items():
        lines.insert(0, "config = subject" if hook == "parse_hook" else "config = subject.cfg")
        text += f"def {hook}(subject, *args, **kwargs):\n" + "".join(f"    {line}\n" for line in lines)
    return text


@pytest.fixture(scope="module")
def build(tmp_path_factory, knowledge):
    folder = tmp_path_factory.mktemp("eb")
    (folder / "hooks.py").write_text(hook_file(knowledge.hooks))
    (folder / "toy.py").write_text(EASYBLOCK)
    (folder / "toy.txt").write_text("")
    (folder / "record").write_text('#!/bin/sh\necho "$*" >> "$RECORD"\n')
    (folder / "record").chmod(0o755)

    def run(name):
        (folder / f"{name}-1.0.eb").write_text(EASYCONFIG.format(name=name))
        options = ["--hooks=hooks.py", "--include-easyblocks=toy.py", f"--prefix={folder}", f"--tmpdir={folder}"]
        options += [f"--robot-paths={folder / 'none'}", "--disable-rpath", "--output-style=basic", "--parallel=2"]
        command, environment = eb_command(f"{name}-1.0.eb", *options)
        environment.update(MODULEPATH="", XDG_CONFIG_HOME=str(folder), XDG_CONFIG_DIRS=str(folder))
        environment.update(RECORD=str(folder / name), PATH=f"{folder}:{environment['PATH']}")
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return (folder / name).read_text() + (folder / "modules/all" / name / "1.0.lua").read_text()

    return run


def test_a_change_in_the_last_hook_has_its_effect(build):
    record = build("timely")
    assert [name for name, (_, trace) in CHANGES.items() if trace not in record] == []


def test_a_change_in_the_next_hook_has_none(build):
    record = build("late")
    assert [name for name, (_, trace) in CHANGES.items() if trace in record] == []


def test_what_fails_or_is_fixed_while_parsing(build):
    record = build("probed")
    assert [name for name in ATTRIBUTES if f"fails: {name}\n" not in record] == []
    assert "rpath=True" in record
