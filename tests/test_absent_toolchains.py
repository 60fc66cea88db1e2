"""A toolchain that a site has only as a module gives one note. A mistake stays an error."""

import json

import pytest

from tests.git_repository import GitRepository, path_of

NOTE = "There is no easyconfig here for the toolchain"
OWN_CLASS = "from easybuild.toolchains.gcc import GccToolchain\n\n\nclass Vendor(GccToolchain):\n    NAME = 'vendor'\n"


def built(name, toolchain=None, *needs, version="1"):
    written = "{{'name': {!r}, 'version': {!r}}}".format(*toolchain.split("/")) if toolchain else "SYSTEM"
    text = (
        f"easyblock = 'Bundle'\nname = '{name}'\nversion = '{version}'\nhomepage = 'https://example.org'\n"
        f"description = 'A stand-in.'\ntoolchain = {written}\ndependencies = [{', '.join(needs)}]\n"
    )
    return {"-".join([name, version, *(toolchain.split("/") if toolchain else ())]) + ".eb": text}


def many(toolchain, count=5):
    needs = ("('lacking', '1')", "('tools', '1', '', SYSTEM)")
    return dict(item for number in range(count) for item in built(f"app{number}", toolchain, *needs).items())


@pytest.fixture
def site(tmp_path):
    site = GitRepository(tmp_path)
    site.git("init", "--quiet")
    site.commit({"ecreview.toml": "installed-easyconfigs = false\n", **built("GCCcore", version="13.3.0")})
    return site


@pytest.fixture
def check(ecreview):
    def run(*arguments, **options):
        result = ecreview("check", "--select", "unresolved-dependency", "--format", "json", *arguments, **options)
        messages = [one["message"] for one in json.loads(result.stdout)["findings"]]
        assert result.returncode == bool(messages)
        return messages, [line for line in result.stderr.splitlines() if NOTE in line]

    return run


@pytest.mark.parametrize(
    ("toolchain", "files"),
    [
        ("vendor/24.03", {"vendor.py": OWN_CLASS, **many("vendor/24.03", 1)}),
        ("classless/24.03", many("classless/24.03")),
        ("foss/2024a", many("foss/2024a", 1)),
        ("GCCcore/9.3.0", many("GCCcore/9.3.0")),
    ],
)
def test_a_toolchain_without_an_easyconfig_gives_one_note(site, check, toolchain, files):
    site.write(files)
    messages, [note] = check()
    assert (messages, f"toolchain {toolchain}." in note) == ([], True)


def test_the_note_is_one_short_line_with_any_number_of_workers(site, check):
    for number in range(120):
        site.write(built("app", f"{'foss' if number else 'intel'}/{2000 + number}a"))
    messages, [note] = check("--jobs", "2")
    assert (messages, "intel/2000a" in note, "and 114 more" in note, len(note) < 400) == ([], True, True, True)
    assert check("--jobs", "1") == ([], [note])


def test_the_site_profile_asks_nothing_about_toolchains(site, ecreview):
    site.write(many("foss/2024a"))
    result = ecreview("check", "--profile", "site")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_wrong_version_beside_right_ones_is_an_error(site, check):
    site.write(built("app", "GCCcore/13.3.1"))
    [message], notes = check()
    assert (message.endswith("choose from `13.3.0`"), notes) == (True, [])


def test_a_misspelt_name_gets_no_note(site, check):
    site.write(built("app", "GCCcor/13.3.0"))
    assert check() == ([], [])


def test_the_files_of_a_change_do_not_vouch_for_their_toolchain(site, check):
    site.write(many("GCCcore/13.3.1"))
    messages, notes = check("--base", "HEAD")
    assert (sum(one.startswith("The toolchain") for one in messages), notes) == (5, [])
    site.commit()
    site.write({name: f"# Edited.\n{text}" for name, text in many("GCCcore/13.3.1").items()})
    messages, notes = check("--base", "HEAD")
    assert (messages, len(notes)) == ([], 1)


def test_a_change_may_not_delete_a_toolchain_that_is_in_use(site, check):
    site.commit(built("app", "GCCcore/13.3.0"))
    site.write({"GCCcore-13.3.0.eb": None})
    [message], notes = check("--base", "HEAD")
    assert (message.startswith("The toolchain GCCcore/13.3.0 has no easyconfig"), notes) == (True, [])


def test_a_gap_below_the_toolchain_is_reported_only_where_it_is_listed(site, check):
    site.write({**built("gompi", None, "('GCC', '13.3.0')", version="2024a"), **built("zlib", "GCCcore/13.3.0")})
    site.write(built("app", "gompi/2024a", "('zlib', '1')"))
    [message], [note] = check()
    assert ("`GCC 13.3.0` with SYSTEM" in message, "GCC/13.3.0" in note) == (True, True)


def test_what_is_built_on_it_further_down_is_no_error_either(site, check):
    site.write({**built("app", None, "('inner', '1', '', ('foss', '2024a'))"), **built("inner", "foss/2024a")})
    messages, [note] = check("app-1.eb")
    assert (messages, "foss/2024a" in note) == ([], True)


def test_a_whole_toolchain_keeps_its_errors_even_if_it_is_made_of_external_modules(site, check):
    site.write(built("CrayGNU", None, "('PrgEnv-gnu', EXTERNAL_MODULE)", version="24.03"))
    site.write({**many("CrayGNU/24.03", 1), **many("GCCcore/13.3.0", 1), **many("foss/2024a", 1)})
    messages, [note] = check()
    assert (len(messages), "CrayGNU" in note) == (4, False)


def test_upstream_has_an_error_for_each_file(tmp_path, check):
    upstream = GitRepository.like_upstream(tmp_path)
    folder = path_of().rpartition("/")[0]
    upstream.commit({f"{folder}/{name}": text for name, text in many("intel/2031a").items()})
    messages, notes = check(folder)
    assert (sum(one.startswith("The toolchain intel/2031a") for one in messages), notes) == (5, [])


def test_a_toolchain_of_another_stack_is_no_invalid_value(site, ecreview):
    site.write({**many("classless/24.03"), **built("typo", "GCCcor/13.3.0")})
    result = ecreview("check", "--select", "invalid-value", "--format", "json")
    assert [one["path"] for one in json.loads(result.stdout)["findings"]] == ["typo-1-GCCcor-13.3.0.eb"]
    assert "classless/24.03" in result.stderr
