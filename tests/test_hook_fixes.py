"""The fix of overwritten-options in hooks, judged by what the real `eb` then builds."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import LMOD, NEEDS_LMOD

HOOKS = ["parse", "post_fetch", "pre_ready", "post_ready", "post_patch", "pre_prepare", "pre_build"]
# What the easyconfig sets, and what each of its builds gets from that. `V=1 ` is a prefix with no `&&`.
KINDS = {
    "string": (
        "buildopts = 'A=1 B=2'\nprebuildopts = 'V=1 '\npretestopts = 'V=3 '\n"
        "postinstallcmds = ['record %(name)s post own']",
        ["V=1 A=1 B=2"],
    ),
    "list": (
        "buildopts = ['A=1 B=2', 'A=2']\nprebuildopts = 'V=1 '\npretestopts = 'V=3 '\n"
        "postinstallcmds = ['record %(name)s post own']",
        ["V=1 A=1 B=2", "V=1 A=2"],
    ),
    "tuple": (
        "buildopts = ('A=1', 'A=2')\nprebuildopts = ('V=1 ', 'V=2 ')\npretestopts = 'V=3 '\n"
        "postinstallcmds = ('record %(name)s post own',)",
        ["V=1 A=1", "V=2 A=2"],
    ),
}
CASES = [(hook, kind) for hook in HOOKS for kind in KINDS] + [("parse", "unset"), ("pre_build", "unset")]

# ConfigureMake would download a config.guess.
EASYBLOCK = """\
from easybuild.easyblocks.generic.configuremake import ConfigureMake

class Toy(ConfigureMake):
    def obtain_config_guess(self, *args, **kwargs):
        return None
"""
EASYCONFIG = """\
easyblock = 'Toy'
name = '{name}'
version = '1.0'
homepage = 'https://example.org'
description = 'A toy.'
toolchain = SYSTEM
skipsteps = ['configure', 'install', 'sanitycheck']
maxparallel = 1
build_cmd = 'record %(name)s build'
test_cmd = 'record %(name)s test'
moduleclass = 'tools'
"""
OWN_MODULE = "modluafooter = '-- own footer'\nmodextravars = {'OWN': '%%(name)s'}\nmodloadmsg = 'own message'\n"
HOOK = """
def {hook}_hook({parameter}, *args, **kwargs):
    if {parameter}.name.startswith('{hook}-'):
        {config}['buildopts'] = ['HOOK=1']
        {config}['prebuildopts'] = 'export H=h && '
        {config}['pretestopts'] = 'export H=$H+ && '
        {config}['testopts'] = 'HOOK=2'
        {config}['postinstallcmds'] = ['record %(name)s post hook']
        {config}['modluafooter'] = 'setenv("FOOTER", "1")'
        {config}['modextravars'] = {{'HOOK': '%(version)s'}}
        {config}['modloadmsg'] = 'hook message'
        {config}['toolchainopts'] = {{'rpath': False}}
"""
RECORDER = """#!/bin/sh
name=$1 step=$2
shift 2
echo "$step ${H:+H=$H} ${V:+V=$V} $*" >> "$RECORDS/$name"
"""

pytestmark = NEEDS_LMOD


@pytest.fixture(scope="module")
def built(tmp_path_factory, knowledge):
    """One run of `eb` over every case, with the hooks as ecreview has fixed them."""
    folder = tmp_path_factory.mktemp("eb")
    programs = Path(sys.executable).parent
    hooks = [
        HOOK.format(hook=hook, parameter=parameter, config=config)
        for hook in HOOKS
        for parameter, config in [("ec", "ec") if hook == "parse" else ("self", "self.cfg")]
    ]
    (folder / "hooks.py").write_text("".join(hooks))
    fix = [programs / "ecreview", "check", "--select", "overwritten-options", "--fix", "--unsafe-fixes", "hooks.py"]
    subprocess.run(fix, cwd=folder, check=True)

    (folder / "toy.py").write_text(EASYBLOCK)
    (folder / "records").mkdir()
    (folder / "record").write_text(RECORDER)
    (folder / "record").chmod(0o755)
    for hook, kind in CASES:
        own = f"{KINDS[kind][0]}\n{OWN_MODULE}" if kind in KINDS else ""
        (folder / f"{hook}-{kind}-1.0.eb").write_text(EASYCONFIG.format(name=f"{hook}-{kind}") + own)
    environment = {
        **os.environ,
        "LMOD_CMD": LMOD,
        "MODULEPATH": "",
        "XDG_CONFIG_HOME": str(folder),
        "XDG_CONFIG_DIRS": str(folder),
        "RECORDS": str(folder / "records"),
        "PATH": os.pathsep.join([str(folder), str(programs), os.environ["PATH"]]),
    }
    command = [sys.executable, "-m", "easybuild.main", *sorted(path.name for path in folder.glob("*.eb"))]
    command += ["--hooks=hooks.py", "--include-easyblocks=toy.py", f"--prefix={folder}", f"--tmpdir={folder}"]
    command += [f"--robot-paths={folder / 'records'}", "--disable-rpath", "--output-style=basic"]
    command += ["--allow-use-as-root-and-accept-consequences"] if os.geteuid() == 0 else []
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return folder


@pytest.mark.parametrize(("hook", "kind"), CASES)
def test_fixed_hook_adds_to_the_easyconfig(built, hook, kind):
    name, is_set = f"{hook}-{kind}", kind in KINDS
    builds = KINDS[kind][1] if is_set else [""]
    test = f"test H=+ {'V=3' if is_set else ''} HOOK=2"
    expected = [line for build in builds for line in (f"build H=h {build} HOOK=1", test)]
    expected += ["post own", "post hook"] if is_set else ["post hook"]
    recorded = (built / "records" / name).read_text().splitlines()
    assert [line.split() for line in recorded] == [line.split() for line in expected]

    module = (built / "modules" / "all" / name / "1.0.lua").read_text()
    assert module.splitlines().count('setenv("FOOTER", "1")') == 1
    assert 'setenv("HOOK", "1.0")' in module
    assert module.count("hook message") == 1
    for own in ("-- own footer", "own message", 'setenv("OWN", "%(name)s")') if is_set else ():
        assert own in module
