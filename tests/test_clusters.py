"""The oldest packages that ecreview allows: installed with it, and put on PYTHONPATH as a cluster's modules do.

These tests need a package index.
"""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import tomli

from tests.editor import Editor
from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.gnu_patch import tar_of
from tests.strict_github import Pull, StrictGitHub
from tests.support import ECREVIEW, FIXTURES, PROJECT, completed
from tests.test_installation import FAULTY, clone, commit_all, run  # noqa: F401

pytestmark = [
    pytest.mark.installation,
    pytest.mark.skipif(sys.version_info >= (3, 12), reason="the oldest packages have no wheels for this Python"),
]

METADATA = tomli.loads((PROJECT / "pyproject.toml").read_text())["project"]
FLOORS = dict(dependency.split(">=") for dependency in METADATA["dependencies"])
OLDEST_PYGLS = METADATA["optional-dependencies"]["lsp"][0].partition(",")[0].replace(">=", "==")
OLD_EASYBUILD = f"{FLOORS['easybuild']}.0"
SITE_PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)
PIP = (sys.executable, "-m", "pip")
# The oldest release has neither this constant nor this easyconfig.
RECENT = completed("sources = [V_VERSION_TAR_GZ]\n\ndependencies = [('GCCcore', '15.2.0', '', SYSTEM)]\n")
UNTIDY = """\
# This is teh first line.
import os

# Its own comment.
unused = 1
preconfigopts = 'cd $(ls src) && wget https://example.org/tables.tar.gz && '
# No limit.
maxparallel=None
configopts = f'--static'
"""
PROGRESS = """
import sys
from ecreview.cli import console
console._PATIENCE_SECONDS, sys.stderr.isatty = -1, lambda: True
bar = console.ProgressBar()
bar(1, 2), bar(2, 2)
"""


def empty_venv(folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=PROJECT)
    return folder / "bin" / "python"


@pytest.fixture(scope="module")
def oldest(tmp_path_factory, clone):  # noqa: F811
    """A virtual environment with ecreview, and each dependency at its floor."""
    folder = tmp_path_factory.mktemp("oldest")
    pins = [f"{name}=={floor}" for name, floor in FLOORS.items()] + [OLDEST_PYGLS]
    run(*PIP, "--python", empty_venv(folder), "install", "--no-compile", clone, *pins, cwd=folder)
    return folder


def module_of(oldest, folder, is_wanted):
    """What `module load` sets, for a prefix with these of the oldest packages."""
    packages = folder / SITE_PACKAGES
    packages.mkdir(parents=True)
    (folder / "easybuild").symlink_to(oldest / "easybuild")
    for path in (oldest / SITE_PACKAGES).iterdir():
        if is_wanted(path.name):
            (packages / path.name).symlink_to(path)
    return {"PYTHONPATH": str(packages), "EASYBUILD_MODULES_TOOL": "NoSuchTool", "EASYBUILD_NO_SUCH_OPTION": "1"}


@pytest.fixture(scope="module")
def loaded(oldest, tmp_path_factory):
    """Modules that satisfy every requirement of ecreview."""
    return module_of(oldest, tmp_path_factory.mktemp("modules"), lambda name: not name.startswith("ecreview"))


def test_the_oldest_libraries_do_what_the_newest_do(oldest, tmp_path):
    imported = set()

    def transcript(scripts, folder):
        repository = GitRepository.like_upstream(folder)
        repository.commit({"ecreview.toml": 'profile = "strict"\n'})
        repository.branch()
        stack = "easyconfigs:\n  - demo-1.0-GCC-13.3.0.eb:\n      options:\n        form-pr: 1\n"
        repository.commit({path_of(): easyconfig(dependencies=[PIN], extra=UNTIDY.strip()), "stack.yml": stack})
        lines = []

        def ecreview(*arguments, **environment):
            done = run(
                scripts / "ecreview", *arguments, cwd=folder, check=False, **environment, PYTHONPROFILEIMPORTTIME="1"
            )
            assert done.returncode in (0, 1), done.stderr[-2000:]
            if oldest in scripts.parents:
                imported.update(re.findall(r"(?m)^import time:.*\| +(\w+)", done.stderr))
            lines.extend(re.sub("\x1b\\[[0-9;]*m", "", done.stdout).splitlines())

        ecreview("check", path_of(), "stack.yml", FORCE_COLOR="1")
        ecreview(_ECREVIEW_COMPLETE="bash_complete", COMP_WORDS="ecreview check --unsa", COMP_CWORD="2")
        with StrictGitHub(folder) as github:
            pull = github.pulls[7] = Pull("develop", "topic")
            ecreview("check", "--pr", "7", "--post", **github.environment())
        assert pull.comments
        ecreview("check", "--pre-commit", "--fix", "--unsafe-fixes", path_of(), PRE_COMMIT="1")
        ecreview("check", "--fix", "--unsafe-fixes", path_of())
        needs = "[project]\ndependencies = ['absent>=1; python_version>\"3\"', 'other; os_name==\"nt\"']\n"
        needs += "[build-system]\nrequires = ['setuptools']\n"
        package = "easyblock = 'PythonPackage'\nsources = ['a.tar.gz']\ndependencies = [('Python', '3.12.3')]\n"
        path = path_of("package")
        repository.write({"a.tar.gz": tar_of({"a/pyproject.toml": needs}), path: completed(package)})
        ecreview("check", path, "--source-path", ".", "--select", "unmet-requirement,missing-build-backend")
        return [*lines, *(comment["line"] for comment in pull.comments), (folder / path_of()).read_text()]

    old = transcript(oldest / "bin", tmp_path / "old")
    assert old == transcript(Path(ECREVIEW).parent, tmp_path / "new")
    for rule in (
        "misspelling",
        "download-in-build-step",
        "code-style",
        "malformed-easystack",
        "unmet-requirement",
        "missing-build-backend",
    ):
        assert f"[{rule}]" in str(old)
    assert "maxparallel" not in old[-1] and "f'--static'" not in old[-1]

    assert "1/2" in run(oldest / "bin" / "python", "-c", PROGRESS, cwd=tmp_path).stderr
    # The first is imported by the harvest, the second is read as data, and the third has just drawn its bar.
    used = {"easybuild", "codespell", "tqdm", *("pyyaml" if name == "yaml" else name for name in imported)}
    assert {name.lower().replace("-", "_") for name in FLOORS} <= used, "Let this test use each new dependency."


def test_the_server_on_the_pygls_that_python_3_9_gets(oldest, checkout):
    path = checkout.top / path_of()
    with Editor(command=oldest / "bin" / "ecreview", env={"PYTHONPATH": ""}) as editor:
        editor.open(path, easyconfig())
        editor.change(path, easyconfig(extra=f"usage = '🙂'; dependencies = [{PIN}]"))
        (finding,) = [one for one in editor.diagnostics(path) if one["code"] == "hardcoded-toolchain"]
        fixes = [one for one in editor.actions(path, finding) if "(hardcoded-toolchain" in one["title"]]
        assert "[('zlib', '1.3.1')]" in editor.after(path, fixes[0])
        assert "parallel" in editor.at("hover", path, completed("max‸parallel = 1\n"))["contents"]["value"]
        assert "bio" in [one["label"] for one in editor.at("completion", path, "moduleclass = '‸")["items"]]
        assert editor.shut_down() == 0


def test_the_oldest_easybuild_checks_and_fixes_its_own_release(oldest, tmp_path):
    command = (oldest / "bin" / "ecreview", "check", "--profile", "strict")
    assert f"\nEasyBuild {OLD_EASYBUILD} in {oldest}" in run(command[0], "--version", cwd=tmp_path).stdout
    for path in sorted((oldest / "easybuild" / "easyconfigs").glob("?/*/*.eb"))[::250]:
        shutil.copy(path, tmp_path)
    fixed = run(*command, "--fix", "--unsafe-fixes", cwd=tmp_path, check=False)
    assert fixed.returncode in (0, 1) and "Fixed" in fixed.stdout, fixed.stderr
    assert not re.search(r"\[(syntax-error|unknown-\w+|undefined-name|broken-template)\]", fixed.stdout)


def test_what_the_oldest_easybuild_resets_is_harvested(oldest, tmp_path):
    """It writes that in another way than later releases."""
    program = (
        "from ecreview.knowledge.loading import Cache, load_knowledge as load\n"
        "facts = load(Cache.of_user())\n"
        "print(*facts.reset_for_extensions, '|', *facts.reset_for_components)\n"
        "assert not facts._facts['bundle_checksums_come_last']"
    )
    assert run(oldest / "bin" / "python", "-c", program, cwd=tmp_path).stdout == (
        "postinstallcmds sanity_check_commands sanity_check_paths | checksums easyblock patches source_urls sources\n"
    )


def rules_broken(*ecreview, folder, **environment):
    (folder / "demo.eb").write_text(RECENT)
    arguments = ("check", "--select", "undefined-name,unresolved-dependency", "--format", "json", "demo.eb")
    done = run(*ecreview, *arguments, cwd=folder, check=False, **environment)
    assert done.returncode in (0, 1), done.stderr
    return [finding["rule"] for finding in json.loads(done.stdout)["findings"]]


def test_a_module_changes_nothing_and_releases_share_a_cache(oldest, loaded, tmp_path):
    by_the_old = ["undefined-name", "unresolved-dependency"]
    assert rules_broken(ECREVIEW, folder=tmp_path, **loaded) == []
    assert rules_broken(oldest / "bin" / "ecreview", folder=tmp_path) == by_the_old
    newer = {"PYTHONPATH": os.path.join(sys.prefix, SITE_PACKAGES)}
    assert rules_broken(oldest / "bin" / "ecreview", folder=tmp_path, **newer) == by_the_old
    assert rules_broken(ECREVIEW, folder=tmp_path) == []


def test_the_real_hook_is_installed_with_modules_loaded_and_runs_without(clone, loaded, tmp_path):  # noqa: F811
    site = tmp_path / "site"
    site.mkdir()
    revision = run("git", "rev-parse", "HEAD", cwd=clone).stdout.strip()
    config = f"repos: [{{repo: '{clone}', rev: '{revision}', hooks: [{{id: ecreview}}]}}]"
    (site / ".pre-commit-config.yaml").write_text(config)
    (site / "ecreview.toml").write_text('select = ["dummy-toolchain", "undefined-name", "unresolved-dependency"]\n')
    (site / "faulty.eb").write_text(FAULTY)
    (site / "recent.eb").write_text(RECENT)
    commit_all(site)
    for environment in (loaded, {}):
        command = (sys.executable, "-m", "pre_commit", "run", "--all-files")
        settings = {
            "PRE_COMMIT_HOME": str(tmp_path / "hooks"),
            "PIP_NO_COMPILE": "0",
        }  # pip reads 0 as "do not compile"
        output = run(*command, cwd=site, check=False, **settings, **environment).stdout
        assert "error[dummy-toolchain]" in output and "Checked 2 files: 1 error." in output, output


def test_plain_pip_does_not_take_the_easybuild_module_as_installed(clone, oldest, tmp_path):  # noqa: F811
    # A module has the three parts, and not the package that names them.
    module = module_of(oldest, tmp_path / "module", lambda name: re.match("easybuild(_|$)", name))
    python = empty_venv(tmp_path / "venv")
    done = run(*PIP, "--python", python, "install", "-q", "--dry-run", "--report", "-", clone, cwd=tmp_path, **module)
    chosen = [one["metadata"] for one in json.loads(done.stdout)["install"]]
    versions = [one["version"] for one in chosen if re.match("easybuild[-_]", one["name"])]
    assert len(versions) == 3 and len(set(versions)) == 1 and OLD_EASYBUILD not in versions


def test_what_pip_left_out_is_taken_from_the_module_or_else_named(oldest, loaded, tmp_path):
    """As after an installation without `--ignore-installed`, beside modules that satisfy every requirement."""
    python = empty_venv(tmp_path / "venv")
    packages = tmp_path / "venv" / SITE_PACKAGES

    def install(*patterns):
        for path in (path for pattern in patterns for path in (oldest / SITE_PACKAGES).glob(pattern)):
            (packages / path.name).symlink_to(path)

    def failure():
        done = run(python, "-m", "ecreview", "check", FIXTURES / "sample", cwd=tmp_path, check=False)
        assert done.returncode == 2 and "Traceback" not in done.stderr
        assert "PYTHONPATH" in done.stderr and "--ignore-installed" in done.stderr
        return done.stderr

    install("ecreview*")
    assert "unresolved-dependency" in rules_broken(python, "-m", "ecreview", folder=tmp_path, **loaded)
    assert "package click is not installed" in failure()
    install("click", "tomli")
    assert "EasyBuild is not installed" in failure()
    install("easybuild")
    assert re.search(r"package \w+ is not installed", failure())
