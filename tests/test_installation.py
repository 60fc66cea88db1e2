"""Installed as users install it, outside the checkout. These tests need a package index."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import PROJECT, completed

FAULTY = completed("toolchain = {'name': 'dummy', 'version': ''}\n\nmaxparallel = 64\n")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

pytestmark = pytest.mark.installation


def run(*command, cwd, check=True, **environment):
    variables = {**ENVIRONMENT, "ECREVIEW_CACHE_DIR": os.environ["ECREVIEW_CACHE_DIR"], **environment}
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=variables, capture_output=True, text=True)
    assert not (check and result.returncode), result.stdout + result.stderr
    return result


def commit_all(folder):
    run("git", "init", "-q", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "all", cwd=folder)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The work tree as it is now, committed."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("ecreview", "checks"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, folder)
    commit_all(folder)
    return folder


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


def assert_finds_and_mends(scripts, folder, rule, mended):
    (folder / "demo.eb").write_text(FAULTY)
    found = run(scripts / "ecreview", "check", "--select", rule, cwd=folder, check=False)
    assert (found.returncode, f"[{rule}]" in found.stdout) == (1, True), found.stderr
    run(scripts / "ecreview", "check", "--select", rule, "--fix", "--unsafe-fixes", cwd=folder)
    assert mended in (folder / "demo.eb").read_text()


def test_from_a_wheel_a_git_url_and_with_a_plug_in(clone, scripts, tmp_path):
    pip = (scripts / "python", "-m", "pip", "-q")
    run(*pip, "wheel", "--no-deps", "-w", tmp_path / "dist", clone, cwd=tmp_path)
    run(*pip, "install", "--no-compile", *(tmp_path / "dist").glob("*.whl"), cwd=tmp_path)
    assert_finds_and_mends(scripts, tmp_path, "dummy-toolchain", "toolchain = SYSTEM")

    assert "pip install '.[lsp]'" in run(scripts / "ecreview", "server", cwd=tmp_path, check=False).stderr

    run(*pip, "uninstall", "-y", "ecreview", cwd=tmp_path)
    run(*pip, "install", f"git+{clone.as_uri()}", cwd=tmp_path)
    assert_finds_and_mends(scripts, tmp_path, "dummy-toolchain", "toolchain = SYSTEM")

    run(*pip, "install", PROJECT / "examples" / "site-rules", cwd=tmp_path)
    assert_finds_and_mends(scripts, tmp_path, "too-many-jobs", "maxparallel = 16")

    # There is no pytest here.
    harness = "import sys, ecreview.testing as t; [print(one, one.run()) for one in t.cases('site_rules', sys.argv[1])]"
    fixtures = PROJECT / "examples" / "site-rules" / "tests" / "fixtures"
    assert "too-many-jobs/top-level.eb" in run(scripts / "python", "-c", harness, fixtures, cwd=tmp_path).stdout


def test_as_pre_commit_hooks(clone, tmp_path):
    site = tmp_path / "site"
    (site / "old").mkdir(parents=True)
    revision = run("git", "rev-parse", "HEAD", cwd=clone).stdout.strip()
    hooks = "[{id: ecreview}, {id: ecreview-fix}]"
    (site / ".pre-commit-config.yaml").write_text(f"repos: [{{repo: '{clone}', rev: '{revision}', hooks: {hooks}}}]")
    (site / "ecreview.toml").write_text('select = ["dummy-toolchain"]\nexclude = ["old"]\n')
    for path in (site / "demo.eb", site / "old" / "demo.eb"):
        path.write_text(FAULTY)
    commit_all(site)

    def hook(name):
        command = (sys.executable, "-m", "pre_commit", "run", "--all-files", name)
        return run(*command, cwd=site, check=False, PRE_COMMIT_HOME=str(tmp_path / "hooks"))

    assert "demo.eb:7:13: error[dummy-toolchain]" in hook("ecreview").stdout
    assert "Fixed 1 finding" in hook("ecreview-fix").stdout
    assert "toolchain = SYSTEM" in (site / "demo.eb").read_text()
    assert (site / "old" / "demo.eb").read_text() == FAULTY
    assert hook("ecreview").returncode == 0
