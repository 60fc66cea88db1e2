"""SARIF, as its specification and GitHub's code scanning read it."""

import gzip
import json
import re

import pytest

from ecreview.engine.diagnostic import Remedy
from ecreview.engine.discovery import discover_rules
from ecreview.report import sarif
from ecreview.report.line_hashes import line_hashes
from ecreview.storage.cache import digest
from ecreview.syntax.span import Edit, Span
from tests.git_repository import GitRepository, easyconfig
from tests.test_review import finding, report_of

LAST = "c129715d7a2bc9a3:1"
# As src/fingerprints.ts of github/codeql-action computes them.
HASHES = {
    b"": [LAST],
    b"\xef\xbb\xbfa = 1\nb = 2\n": ["a2ae33e0b2d63a6e:1", "4cd2d5cdff705f66:1", LAST],
    "a = 'é😀'\r\nb\r \n".encode(): ["2744fc1ce12dddd9:1", "a0e70ee94550ca05:1", "3c5bef55b72b93c9:1", LAST],
    b"# \xe9\xe2\x82\n\x0cb": ["1adfd5e1ef9c9ba0:1", "dfa0d97ef0cbb0c9:1"],
}


def displayed(message):
    assert not re.search("[{}]", re.sub("{{|}}", "", message["text"]))
    return message["text"].format()


@pytest.fixture
def run_of(ecreview):
    return lambda *arguments: json.loads(ecreview("check", "--format", "sarif", *arguments).stdout)["runs"][0]


@pytest.mark.parametrize("content", HASHES)
def test_line_hashes_are_the_upload_actions(content):
    assert line_hashes(content) == HASHES[content]


def test_a_line_hash_sees_100_units_and_equal_ones_are_numbered():
    first, second = (line_hashes(f"{'😀' * 49}a{last}{beyond}".encode())[0] for last, beyond in ("bc", "bd"))
    assert first == second != line_hashes(f"{'😀' * 49}ac".encode())[0]
    assert line_hashes((b"x" * 100 + b"\n") * 2)[1] == line_hashes(b"x" * 100)[0].replace(":1", ":2")


def test_a_result_has_the_hash_of_its_line_as_stored(run_of, tmp_path):
    content = b"\xef\xbb\xbfa = 1\nb = 2\n"
    (tmp_path / "a.eb").write_bytes(content)
    (tmp_path / "b.eb").write_bytes(b"a = 1 \r\nb = 2\t\r\n")
    results = run_of("--select", "syntax-error,trailing-whitespace")["results"]
    hashes = [one["partialFingerprints"]["primaryLocationLineHash"] for one in results]
    assert (len(hashes), hashes[0], hashes[2]) == (3, *HASHES[content][:2])


def test_braces_are_doubled_in_messages_but_not_in_edits(run_of, ecreview, tmp_path):
    (tmp_path / "a.eb").write_text(easyconfig(dependencies=["('a{0}', '1')"], extra="local_a = {1:2}"))
    rules = ("--select", "unresolved-dependency,unused-variable")
    messages = [one["message"] for one in json.loads(ecreview("check", *rules, "--format", "json").stdout)["findings"]]
    assert [displayed(one["message"]) for one in run_of(*rules)["results"]] == messages and "a{0}" in messages[-1]
    found = finding(1, rule="code-style")._replace(fix=Remedy("Write `{1}`", True, (Edit(Span(0, 2), "{1}"),)))
    [run] = json.loads(sarif.render(report_of([found])._replace(rules=discover_rules())))["runs"]
    [fix] = run["results"][0]["fixes"]
    assert displayed(fix["description"]) == "Write `{1}`"
    assert fix["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] == "{1}"


def test_every_rules_texts_are_message_strings():
    rules = discover_rules()
    log = json.loads(sarif.render(report_of([finding(1, rule=name) for name in rules])._replace(rules=rules)))
    for rule in log["runs"][0]["tool"]["driver"]["rules"]:
        assert displayed(rule["shortDescription"]) == rules[rule["id"]].summary and displayed(rule["fullDescription"])
        assert all(example.code in displayed(rule["help"]) for example in rules[rule["id"]].examples)


@pytest.mark.parametrize("start", ["", "a"])
def test_a_description_is_not_cut_within_a_brace(start):
    cut = sarif._description(start + "{" * 600)
    assert 1023 <= len(cut) <= 1024 and displayed({"text": cut})


def test_a_link_stands_for_its_file_in_the_repository(run_of, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "far.eb"
    outside.write_text("(")
    repository = GitRepository(tmp_path)
    repository.git("init")
    repository.write({"real/a.eb": "("})
    (tmp_path / "in.eb").symlink_to("real/a.eb")
    (tmp_path / "out.eb").symlink_to(outside)
    results = run_of("in.eb", "out.eb")["results"]
    uris = [one["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for one in results]
    assert uris == ["real/a.eb", "out.eb"]


def test_a_log_too_large_to_upload_loses_findings_and_says_so(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_GZIPPED_BYTES", 10_000)
    diagnostics = [finding(1, rule="code-style", message=digest(str(number))) for number in range(2000)]
    log = sarif.render(report_of(diagnostics)._replace(rules=discover_rules()))
    [run] = json.loads(log)["runs"]
    assert len(gzip.compress(log.encode())) <= 10_000 and run["results"]
    assert f"{2000 - len(run['results']):,} mildest" in str(run["invocations"])
