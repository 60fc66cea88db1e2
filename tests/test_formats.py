"""The formats for forges."""

import json

import pytest

from ecreview.changes.trial import Trial
from ecreview.engine.discovery import discover_rules
from ecreview.engine.settings import SettingsFinder
from ecreview.engine.targets import find_targets
from ecreview.engine.workspace import Workspace
from ecreview.report.github_review import compose
from ecreview.report.report import Report
from ecreview.storage.cache import Cache
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.strict_github import Pull, StrictGitHub

ODD = "easybuild/easyconfigs/d/demo/50%, é:.eb"
TEXT = easyconfig(dependencies=[PIN, PIN, "('CUDA', '12.6.0', '', True)"])


@pytest.fixture
def repository(tmp_path):
    repository = GitRepository.like_upstream(tmp_path)
    repository.write({ODD: TEXT, path_of(): TEXT})
    return repository


@pytest.fixture
def output(repository, ecreview):
    """From a folder below the top, as paths must be from the top all the same."""

    def run(output_format, *arguments, **options):
        arguments = ("--select", "hardcoded-toolchain,dummy-toolchain", "--format", output_format, *arguments)
        done = ecreview("check", *arguments, cwd=repository.top / "easybuild/easyconfigs/d", **options)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    return run


def test_annotations_are_escaped_and_errors_come_first(output, tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_text("Earlier\n")
    lines = output("github", env={"GITHUB_STEP_SUMMARY": str(summary)}).splitlines()
    assert [line.split()[0] for line in lines[:7]] == ["::error"] * 2 + ["::warning"] * 4 + ["Checked"]
    place = "file=easybuild/easyconfigs/d/demo/50%25%2C é%3A.eb,line=14,endLine=14,col=28,endColumn=32"
    assert lines[0].startswith(f"::error {place},title=ecreview (dummy-toolchain)::Write `SYSTEM`")
    assert summary.read_text().startswith("Earlier\n### ecreview\n\nChecked 2 files: **2 errors** and **4 warnings**.")


def test_sarif_has_what_code_scanning_requires(output):
    log = json.loads(output("sarif"))
    [run] = log["runs"]
    assert log["version"] == "2.1.0" and log["$schema"] and run["columnKind"] == "unicodeCodePoints"
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert all(0 < len(rule[name]["text"]) <= 1024 for name in ("shortDescription", "fullDescription"))
        assert rule["help"]["text"]
    places = set()
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"] and result["message"]["text"]
        assert result["level"] in ("error", "warning", "note")
        location = result["locations"][0]["physicalLocation"]
        assert set(location["region"]) == {"startLine", "startColumn", "endLine", "endColumn"}
        places.add((location["artifactLocation"]["uri"], result["partialFingerprints"]["primaryLocationLineHash"]))
    assert len(places) == 6
    assert {uri for uri, _ in places} == {path_of(), "easybuild/easyconfigs/d/demo/50%25%2C%20%C3%A9%3A.eb"}


def test_sarif_carries_the_fix(output):
    result = json.loads(output("sarif"))["runs"][0]["results"][-1]
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    source, region = SourceFile("a.eb", TEXT.encode()), replacement["deletedRegion"]
    span = Span(*(source.offset(region[f"{end}Line"], region[f"{end}Column"]) for end in ("start", "end")))
    assert source.edited([Edit(span, replacement["insertedContent"]["text"])]).text == TEXT.replace("True", "SYSTEM")


def test_gitlabs_fingerprints_are_unique_and_survive_a_move(output, repository):
    before = json.loads(output("gitlab"))
    assert before[-1]["location"] == {"path": path_of(), "lines": {"begin": 14, "end": 14}}
    assert (before[-1]["check_name"], before[-1]["severity"]) == ("dummy-toolchain", "major")
    repository.write({path_of(): f"# A comment\n{TEXT}"})
    fingerprints = [one["fingerprint"] for one in json.loads(output("gitlab"))]
    assert fingerprints == [one["fingerprint"] for one in before] and len(set(fingerprints)) == 6


def test_the_review_of_a_branch_is_one_that_github_takes(output, repository):
    repository.commit({path_of(): TEXT.replace("12.6.0", "12.5.0").replace(f"    {PIN},\n", "", 1)})
    repository.git("config", "diff.context", "20")
    repository.branch()
    repository.write({path_of(): TEXT})
    assert "commit_id" not in json.loads(output("github-review", "--base", "develop"))
    repository.commit()
    review = json.loads(output("github-review", "--base", "develop"))
    assert review["comments"]
    StrictGitHub(repository.top).validate(Pull("develop", "topic"), review)


def test_a_fix_that_needs_several_rounds_is_not_suggested(repository, knowledge):
    run = Workspace(discover_rules(), knowledge, Cache(None))
    target = find_targets(
        [str(repository.top / path_of())], SettingsFinder(run.rules, {"select": ("dummy-toolchain",)})
    )[0]
    [found] = run.check([target]).diagnostics
    report = Report([found], 1, run.rules, lambda path: run.read(target), mends=Trial(run, [target]).mends)
    for code, is_suggested in [("SYSTEM", True), ("True ", False), ("(", False)]:
        fix = found.fix._replace(edits=(found.fix.edits[0]._replace(text=code),))
        [comment] = compose(report, [found._replace(fix=fix)])["comments"]
        assert ("```" in comment["body"]) == is_suggested


def test_with_no_finding_each_format_is_still_whole(output, repository):
    repository.write({ODD: None, path_of(): easyconfig()})
    assert json.loads(output("gitlab")) == json.loads(output("sarif"))["runs"][0]["results"] == []
    review = json.loads(output("github-review"))
    assert review["comments"] == [] and "nothing to remark" in review["body"]
