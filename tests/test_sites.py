"""A site's own repository."""

import json
import subprocess

import pytest

from tests.support import FIXTURES, completed

EASYBLOCK = """
from easybuild.easyblocks.generic.cmakemake import CMakeMake
from easybuild.framework.easyconfig import CUSTOM

open('imported', 'w')


class SiteMake(CMakeMake):
    @staticmethod
    def extra_options():
        options = CMakeMake.extra_options()
        options.update({'cluster_name': [None, 'Where it runs', CUSTOM]})
        return options
"""
TOOLCHAIN = """
from easybuild.tools.toolchain.compiler import Compiler


class SiteCompiler(Compiler):
    COMPILER_UNIQUE_OPTS = {'offload': (False, 'Use the accelerator')}


class SiteChain(SiteCompiler):
    NAME = 'sitechain'
"""
EASYCONFIG = completed("""
import os
easyblock = 'SiteMake'
version = os.environ['DEMO_VERSION']
toolchain = {'name': 'sitechain', 'version': '25.03'}
toolchainopts = {'offload': True, 'pic': True}
dependencies = [('cray-libsci/25.03', EXTERNAL_MODULE), ('Java', '21', '', True)]
cluster_name = 'north'
build_shared_libs = True
""")
DUMMY = completed("toolchain = {'name': 'dummy', 'version': ''}\n")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def found(ecreview):
    def run(*arguments, **options):
        result = ecreview("check", "--profile", "site", "--format", "json", *arguments, **options)
        assert result.returncode in (0, 1), result.stderr
        return [(one["rule"], one["message"]) for one in json.loads(result.stdout)["findings"]]

    return run


@pytest.mark.parametrize("place", ["beside", "in git", "configured"])
def test_easyblocks_parameters_and_toolchains_are_found_by_parsing(found, tmp_path, place):
    site, path = tmp_path / "site", "easyconfigs/d/demo/demo.eb"
    code = {"beside": site, "in git": site / "custom", "configured": tmp_path / "elsewhere"}[place]
    write(code, {"easyblocks/generic/sitemake.py": EASYBLOCK, "toolchains/sitechain.py": TOOLCHAIN})
    write(site, {path: EASYCONFIG})
    if place == "in git":
        subprocess.run(["git", "init", "-q", site], check=True)
    if place == "configured":
        write(site, {"ecreview.toml": 'easyblock-paths = ["../elsewhere"]'})
    assert found(path, cwd=site) == []
    write(site, {path: EASYCONFIG.replace("cluster_name", "cluster_nane")})
    ((rule, message),) = found(path, cwd=site)
    assert (rule, "`cluster_name`" in message) == ("unknown-parameter", True)
    assert not (site / "imported").exists()


@pytest.mark.parametrize("archive", ["__archive__", "archive", "deprecated_easyconfigs"])
def test_archives_are_skipped_unless_named(found, tmp_path, archive):
    write(tmp_path, {f"{archive}/demo-1.0.eb": DUMMY, "d/Deprecated/demo-1.0.eb": DUMMY})
    assert len(found()) == 1
    assert len(found(archive)) == 1
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert found("--force-exclude", f"{archive}/demo-1.0.eb") == []


def test_a_link_to_a_lost_patch_is_passed_over_unless_named(ecreview, found, tmp_path):
    (tmp_path / "gone.patch").symlink_to("nowhere.patch")
    write(tmp_path, {"demo-1.0.eb": DUMMY})
    assert len(found()) == 1
    assert "nowhere.patch, which does not exist" in ecreview("check", "gone.patch").stderr


def test_a_flood_suggests_the_site_profile(ecreview, tmp_path):
    write(tmp_path, {f"demo-{number}.eb": DUMMY for number in range(12)})
    assert "--profile site" in ecreview("check").stdout.splitlines()[-1]
    assert "--profile site" not in ecreview("check", "--profile", "site").stdout
    assert "--profile site" not in ecreview("check", "demo-1.eb").stdout


def test_a_baseline_leaves_only_new_findings(ecreview, found, tmp_path):
    write(
        tmp_path, {"a/demo.eb": DUMMY, "b/demo.eb": DUMMY, "ecreview.toml": 'profile = "site"\nbaseline = "old.json"'}
    )
    assert "Create it with --update-baseline" in ecreview("check").stderr
    assert ecreview("check", "--update-baseline").returncode == 0
    assert found() == found(cwd=tmp_path / "a") == []

    moved = "# Two more\n# lines.\n" + DUMMY.replace("'tools'", "tools")
    write(tmp_path, {"a/demo.eb": moved})
    assert [rule for rule, _ in found()] == ["undefined-name"]
    ecreview("check", "--fix")
    assert (tmp_path / "a/demo.eb").read_text() == moved

    assert ecreview("check", "--update-baseline", "a").returncode == 0
    assert ecreview("check", "--update-baseline", "--select", "cuda").returncode == 0
    assert found() == []


def test_a_baseline_of_format_1_still_opens(found):
    """These two files stand for what users have stored: never regenerate them."""
    assert len(found(cwd=FIXTURES / "baseline")) == 2
    assert found("--baseline", "format-1.json", cwd=FIXTURES / "baseline") == []


@pytest.mark.parametrize(
    ("text", "advice"), [("<<<<<<< HEAD", "as JSON"), ('{"version": 99}', "newer ecreview"), ("[]", "not a baseline")]
)
def test_a_bad_baseline_is_named_and_never_overwritten(ecreview, tmp_path, text, advice):
    write(tmp_path, {"demo.eb": DUMMY, "old.json": text})
    result = ecreview("check", "--baseline", "old.json", "--update-baseline")
    assert (result.returncode, advice in result.stderr, (tmp_path / "old.json").read_text()) == (2, True, text)
