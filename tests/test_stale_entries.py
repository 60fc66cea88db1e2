"""A run names the entries of a baseline that it could have matched, and did not."""

import json
import time

import pytest

from tests.git_repository import GitRepository
from tests.support import LARGE_RUN, completed

RULE = "missing-patch"
SOUND = completed("")
FAULTY = completed("patches = ['lost.patch']\n")
ONE = f"1 baseline entry no longer matches a finding: a.eb ({RULE}). --update-baseline drops it."
GONE = f"1 baseline entry is for a file that is gone: a.eb ({RULE}). --update-baseline drops it."


class Site(GitRepository):
    def __init__(self, top, ecreview):
        super().__init__(top)
        self.ecreview = ecreview

    def accept(self, files, *options):
        self.write(files)
        assert self.ecreview("check", "--update-baseline", *options).returncode == 0

    def notes(self, *options, status=0):
        result = self.ecreview("check", *options)
        assert result.returncode == status, result.stdout + result.stderr
        return [line.removeprefix("ecreview: ") for line in result.stderr.splitlines() if "baseline entr" in line]


@pytest.fixture
def site(tmp_path, ecreview):
    site = Site(tmp_path, ecreview)
    site.git("init", "--quiet")
    settings = f"baseline = 'old.json'\nprofile = 'site'\ninstalled-easyconfigs = false\nselect = ['{RULE}']\n"
    site.accept({"ecreview.toml": settings, "a.eb": FAULTY, "b.eb": FAULTY})
    site.commit()
    return site


@pytest.mark.parametrize(("content", "note"), [(SOUND, ONE), (None, GONE)])
def test_a_stale_entry_is_named_until_it_is_dropped(site, content, note):
    assert site.notes() == []
    site.write({"a.eb": content})
    assert site.notes() == site.notes("--fix") == site.notes("--diff") == [note]
    assert site.notes("--select", "undefined-name") == site.notes("--ignore", RULE) == []
    site.accept({})
    assert site.notes() == []


def test_a_file_that_is_not_checked_in_full_keeps_its_entries(site):
    site.write({"a.eb": SOUND})
    assert site.notes("b.eb") == []
    site.write({"a.eb": "name = ("})
    assert site.notes(status=1) == []


def test_a_rule_that_is_ignored_for_the_path_did_not_run(site):
    settings = (site.top / "ecreview.toml").read_text()
    site.write({"a.eb": SOUND, "ecreview.toml": f"{settings}[per-path-ignores]\n'a.eb' = ['{RULE}']\n"})
    assert site.notes() == []


def test_an_entry_whose_finding_only_another_profile_shows_is_not_stale(site):
    older = completed("version = '0.9'\npatches = ['demo-0.9_fix.patch']\n")
    files = {"demo/demo-0.9.eb": older, "demo/demo-1.0.eb": older.replace("0.9", "1.0")}
    site.accept({**files, "demo/demo-0.9_fix.patch": "x", "demo/demo-1.0_fix.patch": "x"}, "--profile", "strict")
    assert "is a copy of" in (site.top / "old.json").read_text()
    assert site.notes() == []


def test_the_entry_of_a_plug_in_that_is_not_installed_here_is_kept(site):
    content = json.loads((site.top / "old.json").read_text())
    content["files"]["a.eb"] += [{"rule": "site-rule", "fingerprint": "abc-1"}, {"fingerprint": "def-1"}]
    site.write({"old.json": json.dumps(content)})
    assert site.notes() == []
    site.accept({})
    assert all(one in (site.top / "old.json").read_text() for one in ("abc-1", "def-1"))


def test_workers_and_stored_results_give_the_same_short_note(site):
    names = [f"many/{number:03}.eb" for number in range(LARGE_RUN)]
    site.accept(dict.fromkeys(names, FAULTY), "--jobs", "2")
    site.write(dict.fromkeys(names[::5], SOUND))
    time.sleep(0.1)  # nothing is stored about a file that may still change unnoticed
    files = ", ".join(f"{name} ({RULE})" for name in names[:15:5])
    note = f"22 baseline entries no longer match a finding: {files} and 19 more. --update-baseline drops them."
    assert site.notes("--jobs", "2") == site.notes("--jobs", "2") == [note]


@pytest.mark.parametrize("scope", [("--base", "HEAD"), ("--staged",)])
@pytest.mark.parametrize(("content", "note"), [(SOUND, ONE), (None, GONE)])
def test_a_change_that_mends_a_finding_is_told_unless_it_drops_the_entry(site, scope, content, note):
    site.write({"a.eb": content, "b.eb": f"# Edited.\n{FAULTY}"})
    site.git("add", "--all")
    assert site.notes(*scope) == [note]
    site.write({"old.json": (site.top / "old.json").read_text() + "\n"})
    site.git("add", "--all")
    assert site.notes(*scope) == [note]
    site.accept({})
    assert site.notes(*scope) == ([note] if scope == ("--staged",) else [])
    site.git("add", "--all")
    assert site.notes(*scope) == []


def test_a_change_is_not_told_of_other_files(site):
    site.commit({"a.eb": None, "b.eb": SOUND})
    site.write({"c.eb": SOUND})
    assert site.notes("--base", "HEAD") == []


def test_entries_that_follow_a_renamed_file_are_not_stale(site):
    site.git("mv", "a.eb", "c.eb")
    site.accept({})
    assert site.notes("--base", "HEAD") == []


def test_an_entry_that_a_fix_makes_stale_is_named_by_the_same_run(site):
    site.accept({"a.eb": completed("patches = ['lost.patch']; dependencies = [('CUDA', '12.6.0', '', True)]\n")})
    assert site.notes("--fix", "--select", f"{RULE},dummy-toolchain", "--profile", "upstream", status=1) == [ONE]
