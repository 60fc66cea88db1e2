"""A `cd` into the start folder: dropped where the real `eb` begins there, and kept where it does not."""

import os
import subprocess
import tarfile

import pytest

from ecreview.testing import check, completed, fix
from ecreview_checks.templates.spelled_out_start_dir import spelled_out_start_dir
from tests.support import NEEDS_LMOD, eb_command

RULE = spelled_out_start_dir
CD = "cd %(builddir)s/%(name)s-%(version)s"


def mended(lines):
    return fix(RULE, completed(f"sources = [SOURCE_TAR_GZ]\n{lines}\n"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"prebuildopts = '{CD} && touch a && '", "prebuildopts = 'touch a && '"),
        (f"prebuildopts = 'A=1 && {CD}/ ; '", "prebuildopts = 'A=1 && '"),
        ("prebuildopts = 'cd \"%(start_dir)s\" && A=1 '", "prebuildopts = 'A=1 '"),
        (f"prebuildopts = '{CD} && '\nprebuildopts += 'A=1 '", "prebuildopts = 'A=1 '"),
        (f"prebuildopts = '{CD} && '\nbuildopts = 'A=1'", "buildopts = 'A=1'"),
        (f"prebuildopts = (\n    '{CD} && '\n    'A=1 '\n)", "prebuildopts = (\n    'A=1 '\n)"),
        (f"prebuildopts = '{CD} && ' + 'A=1 ' + 'B=2 '", "prebuildopts = 'A=1 ' + 'B=2 '"),
        (f"prebuildopts = 'A=1 && ' + '{CD} && ' + 'B=2 '", "prebuildopts = 'A=1 && ' + 'B=2 '"),
        (f"start_dir = 'src'\nbuild_cmd = '{CD}/src && make'", "start_dir = 'src'\nbuild_cmd = 'make'"),
        (f"prebuildopts = 'cd src && {CD} && '", "prebuildopts = 'cd src && cd %(start_dir)s && '"),
        (
            f"prebuildopts = 'cd src && '\nbuildopts = '&& {CD} && make'",
            "prebuildopts = 'cd src && '\nbuildopts = '&& cd %(start_dir)s && make'",
        ),
        (f"sanity_check_commands = ['{CD} && ls']", "sanity_check_commands = ['cd %(start_dir)s && ls']"),
        (f"easyblock = 'EB_GROMACS'\nprebuildopts = '{CD} && '",) * 2,
    ],
)
def test_no_fix_leaves_a_cd_that_does_nothing(before, after):
    assert mended(before) == completed(f"sources = [SOURCE_TAR_GZ]\n{after}\n")


STEPS = ["preconfigopts", "prebuildopts", "preinstallopts", "postinstallcmds"]
KINDS = {
    "configure": ("easyblock = 'ConfigureMake'\nbuild_type = 'a'\nhost_type = 'a'", STEPS),
    "copy": ("easyblock = 'MakeCp'\nfiles_to_copy = ['a']", ["prebuildopts", "postinstallcmds"]),
    "unpack": ("easyblock = 'Tarball'", ["postinstallcmds"]),
    "cmake": ("easyblock = 'CMakeMake'\nconfigure_cmd = 'true'", STEPS),
    "in-tree": ("easyblock = 'CMakeMake'\nconfigure_cmd = 'true'\nseparate_build_dir = False", STEPS),
}
# ConfigureMake would download a config.guess.
OFFLINE = "def pre_fetch_hook(self):\n    self.obtain_config_guess = lambda *args, **kwargs: None\n"
# It records whether the `cd` moves, and comments out the easyblock's own command.
RECORD = 'here=$PWD && cd %(start_dir)s && [ "$here" -ef . ] && echo {kind} {step} >> $RECORDS; true # '


@NEEDS_LMOD
def test_a_cd_is_called_idle_just_where_it_is(tmp_path):
    (tmp_path / "a").write_text("")
    (tmp_path / "cmake").write_text("#!/bin/sh\necho cmake version 3.29.3\n")
    (tmp_path / "cmake").chmod(0o755)
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(tmp_path / "a", "unpacked/a")
    called_idle = []
    for kind, (lines, steps) in KINDS.items():
        lines += f"\nname = '{kind}'\ntoolchain = SYSTEM\nsources = ['a.tar']\nskipsteps = ['sanitycheck']\n"
        for step in steps:
            command = RECORD.format(kind=kind, step=step)
            lines += f"{step} = {[command] if step == 'postinstallcmds' else command!r}\n"
        text = completed(lines)
        (tmp_path / f"{kind}-1.0.eb").write_text(text)
        called_idle += [f"{kind} {text.splitlines()[one.line - 1].split()[0]}" for one in check(RULE, text)]
    (tmp_path / "hooks.py").write_text(OFFLINE)
    names = [f"{kind}-1.0.eb" for kind in KINDS]
    options = [f"--prefix={tmp_path}", f"--tmpdir={tmp_path}", "--hooks=hooks.py", "--disable-rpath"]
    command, environment = eb_command(*names, *options)
    environment |= {"RECORDS": str(tmp_path / "records"), "PATH": f"{tmp_path}{os.pathsep}{environment['PATH']}"}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    assert sorted(called_idle) == sorted((tmp_path / "records").read_text().splitlines())
