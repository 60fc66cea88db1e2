"""What `port` starts from, where it writes, what it says is left, and how it fails."""

import json
import shutil
import subprocess

import pytest

from ecreview import UserError
from ecreview.storage.creating import create_all
from tests.git_repository import GitRepository
from tests.port_world import NEW, OLD, OLDEST, digest, text_of
from tests.support import NEEDS_LMOD, RELEASE, eb_command, released_easyconfigs

PATCH = "Mends it.\n--- a\n+++ b\n"
PATCHED = "source_urls = ['https://example.org']\nsources = [SOURCE_TAR_GZ]\npatches = ['demo_fix.patch']\n"
PATCHED += f"checksums = [\n    '{digest('source')}',\n    '{digest(PATCH)}',\n]"


@pytest.fixture
def diamond(world):
    """demo needs left and right, which both need base."""
    world.add("base", "1", "GCCcore/12.3.0")
    world.add("base", "2", "GCCcore/13.3.0")
    world.add("left", "1", OLDEST, ["('base', '1')"])
    world.add("right", "1", OLDEST, ["('base', '1')"])
    return world.add("demo", "1", "foss/2023a", ["('left', '1')", "('right', '1')"])


LACKING = ["base-2-GCCcore-14.3.0.eb", "left-1-GCC-14.3.0.eb", "right-1-GCC-14.3.0.eb"]


def committed(world):
    repository = GitRepository(world.top)
    repository.git("init", "--quiet", "--initial-branch=develop")
    repository.commit()
    return repository


@pytest.mark.parametrize(
    ("arguments", "start", "result"),
    [
        (["Demo", "--to", "2025b"], "Demo-2-GCC-13.3.0.eb", "Demo-2-GCC-14.3.0.eb"),
        (["demo", "--to", "gcc-14.3.0"], "Demo-2-GCC-13.3.0.eb", "Demo-2-GCC-14.3.0.eb"),
        (["Demo", "--version", "3"], "Demo-2-GCC-13.3.0.eb", "Demo-3-GCC-13.3.0.eb"),
        (["Demo", "--version", "1", "--to", "2025b"], "Demo-1-GCC-12.3.0.eb", "Demo-1-GCC-14.3.0.eb"),
        (["Demo-1-GCC-12.3.0.eb", "--to", "2025b"], "Demo-1-GCC-12.3.0.eb", "Demo-1-GCC-14.3.0.eb"),
        (["Demo/1", "--to", "2025b"], "Demo-1-GCC-12.3.0.eb", "Demo-1-GCC-14.3.0.eb"),
        (["Demo/1-GCC-12.3.0", "--to", "2025b"], "Demo-1-GCC-12.3.0.eb", "Demo-1-GCC-14.3.0.eb"),
    ],
)
def test_a_name_stands_for_its_nearest_easyconfig(world, arguments, start, result):
    world.add("Demo", "1", OLDEST)
    world.add("Demo", "2", OLD)
    world.add("Demo", "2", OLD, suffix="-serial")
    output = world.run(*arguments).stdout
    assert output.startswith(f"Wrote easybuild/easyconfigs/d/Demo/{result}\n  from {start}\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["demo", "--to", "2025c"], "no generation or toolchain `2025c`. Did you mean `2025b`?"),
        (["demo", "--to", "foss/2099a"], "no generation or toolchain `foss/2099a`"),
        (["demo"], "Say where to"),
        (["--to", "2025b"], "Name what to port"),
        (["demmo", "--to", "2025b"], "Did you mean demo?"),
        (["demo-1-GCC-13.3.1.eb", "--to", "2025b"], "Did you mean `demo-1-GCC-13.3.0.eb`?"),
        (["no/such.eb", "--to", "2025b"], "no does not exist"),
        (["split", "--to", "2025b"], "several variants, and no plain one"),
        (["TWIN", "--to", "2025b"], "may mean Twin or twin"),
        (["odd", "--to", "2025b"], "2025b has no iomkl. Name a toolchain"),
        (["demo", "--version", "1'; import os; '"], "is not such a version"),
        (["demo", "--version", "../1"], "is not such a version"),
        (["demo", "odd", "--version", "2"], "one easyconfig at a time"),
        (["demo", "--to", "2024a"], "easybuild/easyconfigs/d/demo/demo-1-GCC-13.3.0.eb exists already"),
        (["foss-2024a.eb", "--to", "2025b"], "foss-2025b.eb exists already"),
        (["demo", "broken.eb", "--to", "2025b"], "broken.eb:1: "),
    ],
)
def test_a_clear_message_and_nothing_written(world, arguments, words):
    for name in ("demo", "twin", "Twin"):
        world.add(name, "1", OLD)
    for suffix in ("-egl", "-mesa"):
        world.add("split", "1", OLD, suffix=suffix)
    world.add("odd", "1", "iomkl/2024a")
    (world.top / "broken.eb").write_text("name = (")
    assert words in world.refusal(*arguments)


def test_an_existing_file_is_never_overwritten_even_if_broken(world):
    world.write("demo", "demo-1-GCC-14.3.0.eb", "my notes")
    assert "d/demo/demo-1-GCC-14.3.0.eb exists already" in world.refusal(world.add("demo", "1", OLD), "--to", "2025b")


def test_what_is_missing_comes_in_build_order_with_its_starting_point(world, diamond):
    before = world.files()
    ported = world.port(diamond)
    assert [one["file_name"] for one in ported.plan["missing"]] == LACKING
    assert ported.plan["missing"][0]["from"] == "easybuild/easyconfigs/b/base/base-2-GCCcore-13.3.0.eb"
    assert (ported.code, set(ported.errors)) == (1, {"unresolved-dependency"})
    assert world.files().keys() - before.keys() == {ported.path}


def test_the_text_gives_files_then_what_is_missing_then_findings(world, diamond):
    text = world.run(diamond, "--to", "2025b").stdout
    parts = [
        "Wrote ",
        "Missing, in build order:\n  1. base-2-",
        "error[unresolved-dependency]",
        "3 missing dependencies",
    ]
    assert [text.index(one) for one in parts] == sorted(text.index(one) for one in parts)


def test_recursive_ports_a_shared_dependency_once(world, diamond):
    ported = world.port(diamond, "--recursive")
    assert (ported.names, ported.code) == ([*LACKING, "demo-1-foss-2025b.eb"], 0)


def test_recursive_can_follow_a_plain_port(world, diamond):
    world.port(diamond)
    ported = world.port(diamond, "--recursive")
    assert (ported.names, ported.code) == (LACKING, 0)


def test_open_work_is_not_ported_again(world, diamond):
    repository = committed(world)
    repository.branch("other")
    world.add("base", "7", "GCCcore/14.3.0")
    repository.commit()
    repository.switch("develop")
    ported = world.port(diamond, "--recursive", "--with", "other")
    assert (ported.names[:-1], ported.code) == (LACKING[1:], 0)
    assert "('base', '7')" in ported.paths[0].read_text()


def test_named_files_are_ported_before_their_users(world, diamond):
    ported = world.port(diamond, "base-1-GCCcore-12.3.0.eb", "--recursive")
    assert ported.names[0] == "base-1-GCCcore-14.3.0.eb"
    assert len(ported.names) == 4


def test_a_dependency_with_nothing_to_start_from_is_named(world):
    ported = world.port(world.add("demo", "1", OLD, ["('ghost', '1')"]), "--recursive")
    assert "no easyconfig of ghost to start from" in ported.plan["missing"][0]["obstacle"]
    assert ported.code == 1


def test_a_cycle_is_told(world):
    world.add("hen", "1", OLD, ["('egg', '1')"])
    world.add("egg", "1", OLD, ["('hen', '1')"])
    assert "cycle: hen needs egg needs hen" in world.refusal("hen", "--to", "2025b", "--recursive")


def test_git_applies_the_diff_and_gets_the_same_files(world, diamond):
    repository, arguments = committed(world), (diamond, "--to", "2025b", "--recursive")
    before = world.files()
    diff = world.run(*arguments, "--diff", cwd=diamond.parent)
    assert (diff.returncode, world.files()) == (0, before)
    assert "-toolchain = {'name': 'foss', 'version': '2023a'}\n" in diff.stdout
    subprocess.run(["git", "apply"], input=diff.stdout, text=True, cwd=world.top, check=True)
    applied = world.files()
    repository.git("clean", "--force", "--quiet")
    world.run(*arguments)
    assert world.files() == applied != before


def test_an_output_folder_gets_the_patches_too_and_its_diff_applies(world):
    world.write("demo", "demo_fix.patch", PATCH)
    original = world.add("demo", "1", OLD, code=PATCHED)
    plan = json.loads(world.run(original, "--to", NEW, "--output-dir", "a b", "--diff", "--format", "json").stdout)
    subprocess.run(["git", "apply"], input=plan["diff"], text=True, cwd=world.top, check=True)
    ported = world.port(original, "--output-dir", "out")
    assert (plan["written"], ported.errors) == (False, [])
    for folder in ("a b", "out"):
        found = {path.name: path.read_text() for path in (world.top / folder).iterdir()}
        assert found == {"demo-1-GCC-14.3.0.eb": ported.text, "demo_fix.patch": PATCH}


def test_another_patch_of_that_name_is_not_overwritten(world):
    world.write("demo", "demo_fix.patch", PATCH)
    (world.top / "out").mkdir()
    (world.top / "out" / "demo_fix.patch").write_text("mine")
    original = world.add("demo", "1", OLD, code=PATCHED)
    assert "demo_fix.patch exists, and differs" in world.refusal(original, "--to", NEW, "--output-dir", "out")


def test_earlier_output_counts(world, diamond):
    world.port("base", "--output-dir", "out")
    assert world.port(diamond, "--recursive", "--output-dir", "out").names[:-1] == LACKING[1:]


def test_a_failure_to_write_leaves_nothing(world, diamond):
    (world.root / "d" / "demo" / "demo-1-foss-2025b.eb").symlink_to("nowhere")
    assert "exists already" in world.refusal(diamond, "--to", "2025b")
    (world.top / "taken").write_text("")
    assert "cannot be made" in world.refusal("left", "--to", "2025b", "--recursive", "--output-dir", "taken/out")


def test_files_are_made_together_or_not_at_all(tmp_path):
    (tmp_path / "last").write_text("mine")
    with pytest.raises(UserError, match="last cannot be made"):
        create_all({str(tmp_path / "a" / "b" / "first"): b"1", str(tmp_path / "last"): b"2"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("last", "mine")]


def test_text_from_a_file_stays_text(world):
    result = world.run(world.add("demo", "1", OLD, ["('a\\x1b[2J##[x]', '1')"]), "--to", "2025b")
    assert result.returncode == 1
    assert "\x1b" not in result.stdout
    assert "##[" not in result.stdout


def test_a_name_cannot_lead_out_of_the_folder(world):
    original = world.write("demo", "demo.eb", text_of("../../demo", "1", OLD))
    assert "no name for a file" in world.refusal(original, "--to", "2025b")


def test_a_released_file_goes_into_the_sites_own_layout(tmp_path, ecreview):
    own = tmp_path / "site" / "ebs" / "m" / "mine" / "mine-1.eb"
    own.parent.mkdir(parents=True)
    own.write_text(text_of("mine", "1", "SYSTEM"))
    result = ecreview("port", "UnZip-6.0-GCCcore-13.3.0.eb", "--version", "6.9", cwd=tmp_path / "site")
    assert result.stdout.startswith("Wrote ebs/u/UnZip/UnZip-6.9-GCCcore-13.3.0.eb\n")
    assert len(list((tmp_path / "site" / "ebs" / "u" / "UnZip").glob("*.patch"))) == 1


def test_a_home_under_a_letter_is_not_taken_for_a_repository(tmp_path, ecreview):
    home, other = tmp_path / "j" / "jo", tmp_path / "k" / "kim" / "work"
    for folder in (home, other):
        folder.mkdir(parents=True)
    shutil.copy(RELEASE / "g" / "gzip" / "gzip-1.13-GCCcore-13.3.0.eb", other)
    assert ecreview("port", "gzip", "--version", "9.9", "--to", "2024a", cwd=home).returncode == 1
    assert [path.name for path in home.iterdir()] == ["gzip-9.9-GCCcore-13.3.0.eb"]


def test_a_port_to_its_own_toolchain_changes_no_byte(tmp_path, ecreview):
    paths = [path for path in released_easyconfigs() if "-foss-2024a" in path.name][::40]
    ecreview("port", *paths, "--to", "foss/2024a", "--output-dir", "out")
    assert len(paths) > 10
    assert [(tmp_path / "out" / path.name).read_bytes() for path in paths] == [path.read_bytes() for path in paths]


@NEEDS_LMOD
def test_real_eb_accepts_a_recursive_port_of_a_released_file(tmp_path, ecreview):
    result = ecreview("port", "seqtk", "GraphicsMagick", "--to", "GCC/13.2.0", "--recursive", "--output-dir", "out")
    written = sorted((tmp_path / "out").glob("*.eb"))
    assert written, result.stderr
    command, environment = eb_command(*written, "--dry-run", f"--robot={tmp_path / 'out'}", f"--prefix={tmp_path}")
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_patch_for_another_folder_says_where_it_applies(world, tmp_path):
    committed(world)
    result = world.run(world.add("demo", "1", OLD), "--to", "2025b", "--output-dir", "../out", "--diff")
    assert f"Apply the patch in {tmp_path}." in result.stderr
    subprocess.run(["git", "apply"], input=result.stdout, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "out" / "demo-1-GCC-14.3.0.eb").exists()


def test_a_site_keeps_its_own_names_and_may_name_a_toolchain_that_is_only_a_module(tmp_path, ecreview):
    original = text_of(
        "demo", "1", "cpeGNU/24.03", ["('lib', '1')", "('tools', '1')"], code="#DOC x\nlocal_for_hook = 1"
    )
    (tmp_path / "demo-1-cpeGNU-24.03.eb").write_text(original)
    for name in ("lib", "one", "two", "three", "four"):
        (tmp_path / f"{name}-2-cpeGNU-25.03.eb").write_text(text_of(name, "2", "cpeGNU/25.03"))
    result = ecreview("port", "demo", "--to", "cpeGNU/25.03")
    expected = original.replace("24.03", "25.03").replace("'lib', '1'", "'lib', '2'")
    assert (tmp_path / "demo-1-cpeGNU-25.03.eb").read_text() == expected
    assert "It may lie in another stack" in result.stdout
