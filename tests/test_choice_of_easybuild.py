"""Which EasyBuild and which libraries are used, when the import path offers several."""

import os
import subprocess
import sys
from importlib import metadata

import pytest

from ecreview import UserError, __version__
from ecreview.knowledge.installation import find_installation
from tests.support import completed

SITE_PACKAGES = "lib/python3.6/site-packages"
TRAP = "raise SystemExit('This must not be imported.')\n"
PLUG_IN = '''
from ecreview.api import Easyconfig, Finding, Severity, rule
from site_library import GREETING

@rule(Severity.WARNING)
def greeting(easyconfig: Easyconfig):
    """Greets."""
    yield Finding(easyconfig.get("name"), GREETING)
'''


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return str(folder)


def stand_in(prefix, framework, easyblocks, easyconfigs):
    """EasyBuild's layout with these versions. Returns the folder for the import path."""
    files = {"easybuild/__init__.py": TRAP, "easybuild/toolchains/odd.py": TRAP}
    if framework:
        files["easybuild/tools/version.py"] = f"VERSION = LooseVersion('{framework}')\n"
    if easyblocks:
        files["easybuild/easyblocks/__init__.py"] = f"VERSION = '{easyblocks}'\n"
        files["easybuild/easyblocks/o/odd.py"] = TRAP
    if easyconfigs:
        files[f"easybuild_easyconfigs-{easyconfigs}-py3.6.egg-info"] = ""
        (prefix / "easybuild" / "easyconfigs").mkdir(parents=True)
    return write(prefix / SITE_PACKAGES, files)


def test_a_module_of_easybuild_4_and_old_libraries_is_passed_over_but_not_its_plug_in(ecreview, tmp_path):
    module = stand_in(tmp_path / "module", "4.9.4", "4.9.4", "4.9.4")
    files = {f"{name}/__init__.py": TRAP for name in ("click", "yaml", "tomli", "libcst", "ruff")}
    files["site-1.dist-info/METADATA"] = "Name: site\nVersion: 1\n"
    files["site-1.dist-info/entry_points.txt"] = "[ecreview.checks]\nsite = site_rules\n"
    files.update({"site_rules.py": PLUG_IN, "site_library.py": "GREETING = 'Good morning'\n"})
    path = os.pathsep.join([module, write(tmp_path / "libraries", files), ""])
    stack = "easyconfigs:\n  - demo.eb:\n      options:\n        form-pr: 1\n"
    site = write(tmp_path / "site", {"demo.eb": completed(""), "stack.yml": stack, "ecreview.toml": ""})
    environment = {"PYTHONPATH": path, "EASYBUILD_NO_SUCH_OPTION": "1"}

    result = ecreview("check", "--no-cache", "--select", "greeting,easystacks,code-style", cwd=site, env=environment)

    assert result.returncode == 1 and "Good morning" in result.stdout and "`from-pr`" in result.stdout, result.stderr
    first, second = ecreview("--version", env=environment).stdout.splitlines()
    assert first == f"ecreview {__version__}"
    assert second.startswith(f"EasyBuild {metadata.version('easybuild-framework')} in {sys.prefix}")


def test_python_m_imports_nothing_from_the_current_folder(tmp_path):
    write(tmp_path, {"click.py": TRAP, "easybuild/tools/version.py": "VERSION = '9.0.0'"})
    write(tmp_path, {"easybuild/easyblocks/__init__.py": "VERSION = '9.0.0'"})
    command = [sys.executable, "-m", "ecreview", "--version"]
    assert sys.prefix in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout


@pytest.fixture
def choose(tmp_path, monkeypatch):
    """For each part, the number of the folder that it is taken from."""

    def run(*folders):
        path = [stand_in(tmp_path / str(number), *versions) for number, versions in enumerate(folders)]
        with monkeypatch.context() as patch:
            patch.delenv("PYTHONPATH", raising=False)
            patch.setattr(sys, "path", path)
            parts = find_installation()
        return [part and int(os.path.relpath(part.folder, tmp_path)[0]) for part in parts]

    return run


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ([["5.1.0"] * 3, ["5.4.1"] * 3], [0, 0, 0]),
        ([["4.9.4"] * 3, ["5.2.1"] * 3], [1, 1, 1]),
        ([["5.4.1", "5.4.1", None], ["5.2.1"] * 3], [1, 1, 1]),
        ([["5.4.1", "5.2.1", "5.4.1"], ["5.2.1"] * 3], [1, 1, 1]),
        ([["5.2.1", None, None], ["5.4.1", None, "5.4.1"], ["5.2.1"] * 3], [0, 2, 2]),
        ([["5.5.0.dev0", "5.4.1", "5.4.1"]], [0, 0, 0]),
        ([["5.4.1", "5.4.1", None]], [0, 0, None]),
    ],
)
def test_the_first_whole_release_is_taken(choose, folders, expected):
    assert choose(*folders) == expected


@pytest.mark.parametrize(
    "folders",
    [
        [["4.9.4"] * 3],
        [["5.0.0"] * 3],
        [["5.4.1", "5.2.1", "5.4.1"]],
        [["5.4.1", "5.4.1", "5.2.1"]],
        [["5.4.1", None, "5.4.1"], [None, "5.2.1", None]],
    ],
)
def test_too_old_or_mixed_parts_are_refused_by_name(choose, folders):
    with pytest.raises(UserError, match=r"one EasyBuild release, 5\.1 or later") as refusal:
        choose(*folders)
    assert all(f" {version} in " in str(refusal.value) for folder in folders for version in folder if version)
