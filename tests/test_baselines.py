"""A baseline accepts the findings that it was shown, and no others."""

import json

import pytest

from tests.git_repository import GitRepository
from tests.support import FIXTURES, completed
from tests.unprivileged import run_unprivileged

FAULTY = completed("dependencies = [('CUDA', '12.6.0', '', True)]\n")


class Site:
    def __init__(self, ecreview, top):
        self.ecreview, self.top, self.baseline = ecreview, top, top / "old.json"

    def run(self, text, rule, *options):
        (self.top / "demo-1.0.eb").write_text(completed(text))
        return self.ecreview(
            "check", "--select", rule, "--profile", "strict", "--baseline", "old.json", "--format", "json", *options
        )

    def accept(self, text, rule):
        assert self.run(text, rule, "--update-baseline").returncode == 0
        assert rule in self.baseline.read_text()

    def new_in(self, text, rule):
        return [one["message"] for one in json.loads(self.run(text, rule).stdout)["findings"]]

    def edit_entries(self, edit):
        content = json.loads(self.baseline.read_text())
        for entry in content["files"]["demo-1.0.eb"]:
            edit(entry)
        self.baseline.write_text(json.dumps(content))


@pytest.fixture
def site(ecreview, tmp_path):
    return Site(ecreview, tmp_path)


def sources(names):
    return "sources = [\n" + "".join(f"    '{name}.tar.gz',\n" for name in names) + "]\n"


@pytest.mark.parametrize(("before", "after"), [("a", "ab"), ("ab", "ac"), ("abc", "abcd")])
@pytest.mark.parametrize("has_about", [True, False])
def test_a_further_source_without_a_checksum_is_new(site, before, after, has_about):
    site.accept(sources(before), "missing-checksum")
    if not has_about:
        site.edit_entries(lambda entry: entry.pop("about"))
    assert site.new_in(sources(before), "missing-checksum") == []
    assert site.new_in(sources(after), "missing-checksum")


@pytest.mark.parametrize("has_about", [True, False])
def test_a_count_of_further_places_may_only_fall(site, has_about):
    def addresses(count):
        return "source_urls = [\n" + "".join(f"    'http://example.org/{one}',\n" for one in range(count)) + "]\n"

    site.accept(addresses(3), "insecure-url")
    if not has_about:
        site.edit_entries(lambda entry: entry.pop("about"))
    assert [len(site.new_in(addresses(count), "insecure-url")) for count in (2, 3, 4)] == [0, 0, 1]


def test_a_finding_may_shrink_but_not_trade_one_source_for_another(site):
    site.accept(sources("abcd"), "missing-checksum")
    assert site.new_in(sources("ad"), "missing-checksum") == []
    assert site.new_in(sources("abce"), "missing-checksum")


def test_the_same_line_about_another_value_is_new(site):
    text = "local_class = '{}'\nmoduleclass = 'tools'\nsources = [SOURCE_TAR_GZ]\nversion = '{}'\n"
    site.accept(text.format("a", "1.0"), "missing-checksum")
    assert site.new_in(text.format("b", "1.0"), "missing-checksum") == []
    assert site.new_in(text.format("a", "2.0"), "missing-checksum")


def test_an_equal_line_in_another_extension_is_new(site):
    faulty, sound = "        'patches': [nowhere],\n", ""
    text = "exts_list = [\n    ('one', '1', {{\n{}    }}),\n    ('two', '1', {{\n{}    }}),\n]\n"
    site.accept(text.format(sound, faulty), "undefined-name")
    assert site.new_in("# Moved down.\n" + text.format(sound, faulty), "undefined-name") == []
    assert site.new_in(text.format(faulty, sound), "undefined-name")


@pytest.mark.parametrize("has_about", [True, False])
@pytest.mark.parametrize(
    "wording", ["No digest is given", "a.tar.gz has no checksum", "Nothing guards `a.tar.gz`. Use `eb`"]
)
def test_an_entry_outlives_a_rewording(site, has_about, wording):
    site.accept(sources("a"), "missing-checksum")
    site.edit_entries(lambda entry: (entry.update(message=wording), has_about or entry.pop("about")))
    assert site.new_in(sources("a"), "missing-checksum") == []


def test_stored_entries_with_about_still_open(ecreview):
    """These files stand for what users have stored: never regenerate them."""
    folder, check = FIXTURES / "baseline-about", ("check", "--select", "missing-checksum,dummy-toolchain")
    assert ecreview(*check, cwd=folder).returncode == 1
    assert ecreview(*check, "--baseline", "format-1.json", cwd=folder).returncode == 0


def test_an_update_of_other_rules_keeps_old_entries_as_they_are(ecreview, tmp_path):
    for name in ("demo-1.0.eb", "format-1.json"):
        (tmp_path / name).write_bytes((FIXTURES / "baseline" / name).read_bytes())
    assert ecreview("check", "--select", "cuda", "--baseline", "format-1.json", "--update-baseline").returncode == 0
    assert (tmp_path / "format-1.json").read_bytes() == (FIXTURES / "baseline/format-1.json").read_bytes()


def test_a_file_that_was_not_checked_keeps_its_entries(ecreview, tmp_path):
    GitRepository(tmp_path).write(dict.fromkeys(["broken.eb", "closed.eb", "closed/a.eb"], FAULTY))
    update = ("check", "--select", "dummy-toolchain", "--baseline", "old.json", "--update-baseline")
    ecreview(*update)
    before = (tmp_path / "old.json").read_text()
    (tmp_path / "broken.eb").write_text("name = (\n")
    result = ecreview(*update)
    assert (result.returncode, "broken.eb:1" in result.stderr, "`exclude`" in result.stderr) == (1, True, True)
    for name in ("closed", "closed.eb"):
        (tmp_path / name).chmod(0)
    result = run_unprivileged(*update, cwd=tmp_path)
    (tmp_path / "closed").chmod(0o700)
    assert (result.returncode, (tmp_path / "old.json").read_text()) == (2, before)


def test_a_baseline_holds_by_whatever_path_it_is_reached(ecreview, tmp_path):
    GitRepository(tmp_path).write({"site/d/a.eb": FAULTY})
    (tmp_path / "link").symlink_to("site")
    check = ("check", "--select", "dummy-toolchain", "--baseline")
    ecreview(*check, "link/old.json", "--update-baseline", "site", "link")
    assert [
        (path, len(own)) for path, own in json.loads((tmp_path / "site/old.json").read_text())["files"].items()
    ] == [("d/a.eb", 1)]
    assert ecreview(*check, "site/old.json", "link").returncode == 0


def entry(text):
    return '{"version": 1, "files": {"gone.eb": [{"fingerprint": "a-1", ' + text + "}]}}"


BAD = {
    "deep": "[" * 100_000,
    "deep-entry": entry('"message": ' + "[" * 900 + "]" * 900),
    "rule": entry('"rule": []'),
    "about": entry('"about": [1]'),
    "path": '{"version": 1, "files": {"a\\u0000": []}}',
    "surrogate": entry('"rule": "x"').replace("gone", "\\ud800"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_malformed_baseline_is_one_message(site, kind):
    site.baseline.write_text(BAD[kind])
    result = site.run("", "dummy-toolchain", "--update-baseline")
    assert (result.returncode, result.stderr.count("\n"), site.baseline.read_text()) == (2, 1, BAD[kind])
