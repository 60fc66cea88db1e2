"""The summary of a change, as the terminal, the JSON and the review give it; and its labels."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ecreview.changes.meaning.difference import Difference
from ecreview.changes.meaning.summary import ChangeSummary, FileSummary
from ecreview.report.changes_markdown import summary_markdown
from ecreview.report.github_review import LONGEST_SUMMARY, compose
from ecreview.report.marker import split_summary
from ecreview.storage.cache import Cache
from tests.git_repository import PIN, GitRepository, easyconfig, path_of
from tests.strict_github import LONGEST_BODY, READ_ONLY_TOKEN, Answer, StrictGitHub, obeyed
from tests.test_pull_requests import Scene
from tests.test_review import finding, report_of

ZLIB, PYTHON = "('zlib', '1.3.1')", "('Python', '3.12.3')"
OLD = easyconfig(dependencies=[ZLIB], extra="runtest = 'check'")
WORKFLOW = ".github/workflows/analyze.py"


@pytest.fixture
def scene(tmp_path, ecreview):
    repository = GitRepository.like_upstream(tmp_path)
    repository.commit({path_of(): OLD, path_of(version="0.5"): easyconfig(version="0.5")})
    with StrictGitHub(tmp_path) as github:
        yield Scene(repository, github, ecreview)


def reported(scene, *arguments):
    return json.loads(scene.check(*(arguments or ("--pr", "7")), "--format", "json").stdout)


def test_an_added_file_is_compared_with_its_nearest_sibling(scene):
    scene.push({path_of(version="1.1"): easyconfig(version="1.1", dependencies=[PYTHON])})
    assert scene.check("--pr", "7").stdout.splitlines()[:6] == [
        "`demo-1.1-GCC-13.3.0.eb`, compared with `demo-1.0-GCC-13.3.0.eb`",
        "  dependency dropped: `zlib 1.3.1` (comes with `zlib-1.3.1-GCCcore-13.3.0`)",
        "  dependency added: `Python 3.12.3`",
        "  `runtest` is no longer set; it was: `check`",
        "Labels: update, 2024a",
        "",
    ]
    remote = reported(scene)
    scene.repository.switch("topic")
    assert reported(scene, "--base", "develop") == remote
    assert "compared with" not in scene.check("--base", "develop", "--format", "concise").stdout
    assert reported(scene, path_of(version="1.1")).keys() == {"version", "findings"}


def test_each_kind_of_file_has_its_place(scene):
    stack = "easyconfigs:\n  - a-1.eb\n  - b-1.eb\n"
    scene.repository.commit({"stack.yml": stack})
    scene.push(
        {
            path_of(): f"# A comment.\n{OLD}",
            path_of(version="0.5"): None,
            path_of("fresh"): easyconfig("fresh", dependencies=[ZLIB], extra=f"description = '{'Unlike. ' * 99}'"),
            path_of("fresh", "2.0"): easyconfig("fresh", "2.0", [ZLIB], extra=f"description = '{'Unlike. ' * 99}'"),
            path_of("broken"): "name = (",
            "stack.yml": stack.replace("b-1.eb", "c-1.eb"),
        }
    )
    assert scene.check("--pr", "7", env={"COLUMNS": "200"}).stdout.partition("\n\n")[0].splitlines() == [
        "`stack.yml`",
        "  entry dropped: `b-1.eb`",
        "  entry added: `c-1.eb`",
        "`demo-1.0-GCC-13.3.0.eb`: no value changes",
        "`fresh-1.0-GCC-13.3.0.eb` is new software, with the easyblock `ConfigureMake` and 1 dependency",
        "`fresh-2.0-GCC-13.3.0.eb`, compared with `fresh-1.0-GCC-13.3.0.eb`: nothing else differs",
        "File deleted: `demo-0.5-GCC-13.3.0.eb`",
        "File added: `broken-1.0-GCC-13.3.0.eb`",
        "Labels: change, new, 2024a",
    ]


def test_the_summary_is_posted_once_and_then_kept_up_to_date(scene):
    scene.push({path_of(): easyconfig(dependencies=[ZLIB])})
    assert "Posted a summary" in scene.post().stderr
    assert "nothing was posted" in scene.post().stderr
    [review] = scene.pull.reviews
    assert review["body"].startswith("### What changes") and "`runtest` is no longer set" in review["body"]
    rest = split_summary(review["body"])[1]

    scene.push({path_of(): easyconfig(dependencies=[ZLIB], extra="runtest = 'test'")})
    assert "brought up to date" in scene.post().stderr
    assert scene.pull.reviews == [review] and "`check` → `test`" in review["body"] and review["body"].endswith(rest)

    scene.push({path_of(): easyconfig(dependencies=[PIN])})
    scene.fail("PUT", "/reviews/1", Answer(403, {"message": "No"}))
    done = scene.post()
    assert done.returncode == 1 and "could not be brought up to date" in done.stderr
    assert len(scene.pull.reviews) == 2 and "What changes" not in scene.pull.reviews[1]["body"]


def test_new_software_without_findings_gets_no_review(scene):
    scene.push({path_of("fresh"): easyconfig("fresh")})
    assert scene.post().returncode == 0 and not scene.pull.reviews


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        ({path_of("fresh"): easyconfig("fresh", extra="download_instructions = 'Ask.'")}, "new manual_download 2024a"),
        ({path_of(): OLD + "\n", path_of(version="2"): easyconfig(version="2")}, "change update 2024a"),
        ({path_of(): None, path_of().replace("GCC-13.3.0", "foss-2025b"): OLD}, "change 2024a"),
        ({"easybuild/easyconfigs/x/x/x-1-intel-compilers-2025.2.0.eb": ""}, "new 2025b"),
        (
            {".github/workflows/tests.yml": "on: push\n", "easybuild/easyconfigs/d/demo/a-GCC-13.3.0.patch": ""},
            "workflow",
        ),
    ],
)
def test_the_labels_are_upstreams(scene, files, labels):
    scene.push(files)
    assert reported(scene)["labels"] == labels.split()


def test_generations_come_from_the_bases_workflow_which_is_not_run(scene, tmp_path):
    scene.repository.commit({WORKFLOW: "open('ran', 'w')\ngcc_tc_gen_map = {'13.3': 'summer'}\n"})
    scene.push({WORKFLOW: "gcc_tc_gen_map = {'13.3': 'approved'}\n", path_of(): OLD + "\n"})
    assert reported(scene)["labels"] == ["change", "workflow", "summer"] and not (tmp_path / "ran").exists()


def test_labels_are_applied_only_on_request(scene):
    scene.push({path_of(): easyconfig(dependencies=[PIN])})
    scene.pull.labels = ["new", "bug fix", "2024a"]
    scene.post()
    assert scene.pull.labels == ["new", "bug fix", "2024a"]
    refused = scene.check("--pr", "7", "--apply-labels", token=READ_ONLY_TOKEN)
    assert refused.returncode == 2 and "pull-requests: write" in refused.stderr
    assert "added change; removed new" in scene.check("--pr", "7", "--apply-labels").stderr
    assert scene.pull.labels == ["bug fix", "2024a", "change"]
    assert "needs a pull request" in scene.check("--apply-labels").stderr


def test_a_review_links_its_rules_and_says_how_to_install(scene):
    scene.push({path_of(): easyconfig(dependencies=[PIN])})
    home = "https://git.example.org/tools/ecreview"
    review = json.loads(
        scene.check("--pr", "7", "--format", "github-review", env={"ECREVIEW_HOME_URL": f"{home}.git@v1"}).stdout
    )
    assert f"pip install git+{home}@v1`" in review["body"]
    assert f"]({home}/blob/v1/docs/rules/dependencies.md#hardcoded-toolchain)" in review["comments"][0]["body"]


@pytest.mark.parametrize(
    ("record", "requirement"),
    [
        (
            {"url": "https://user:secret@github.com/site/ecreview.git", "vcs_info": {"commit_id": "1a2b"}},
            "git+https://github.com/site/ecreview@1a2b",
        ),
        ({"url": "file://CLONE", "dir_info": {}}, "git+https://github.com/site/clone"),
        ({"url": "https://git.internal.example/site/ecreview", "vcs_info": {"commit_id": "1a2b"}}, None),
        ({"url": "file:///home/somewhere/ecreview.whl", "archive_info": {}}, None),
    ],
)
def test_only_a_place_on_github_is_taken_for_the_home(tmp_path, monkeypatch, record, requirement):
    from ecreview.report import home

    clone = GitRepository(tmp_path)
    clone.git("init")
    clone.git("remote", "add", "origin", "git@github.com:site/clone.git")
    installed = tmp_path / "site" / "ecreview-1.dist-info"
    installed.mkdir(parents=True)
    (installed / "direct_url.json").write_text(json.dumps(record).replace("CLONE", str(tmp_path)))
    monkeypatch.syspath_prepend(installed.parent)
    cache = Cache(str(tmp_path / "cache"))
    for found in (home.find_home(), home.find_home(cache), home.find_home(cache)):
        assert (found and found.requirement) == requirement


def test_a_rule_without_a_page_is_explained_in_the_review():
    from ecreview.engine.rule import Rule

    found = [finding(1, rule="our-own")]
    rules = {"our-own": Rule("our-own", "site_rules.own", "Too many jobs.\n\n    Our nodes\n    are small.")}
    assert "Too many jobs.\n\nOur nodes are small." in compose(report_of(found)._replace(rules=rules), found)["body"]


def summarised(files, diagnostics=()):
    return report_of(diagnostics)._replace(summary=ChangeSummary(files, {"update": True}))


@pytest.mark.parametrize(("file_count", "item_count"), [(1, 5000), (40, 300), (3000, 3)])
def test_any_change_fits_in_a_review(file_count, item_count):
    def differences(file):
        for number in range(item_count):
            yield Difference("exts_list", "dropped", f"package-{file}-{number}", "1.0")
            yield Difference("exts_list", "raised", f"other-{number}", "1.0", "2.0", routine=True)
            yield Difference("buildopts", "added", new="x" * 500, part=f"part-{number}")

    files = [FileSummary(f"/{n}.eb", "added", "old.eb", list(differences(n))) for n in range(file_count)]
    found = [finding(1, rule=f"rule-{number}", message="Long. " * 200) for number in range(3500)]
    body = compose(summarised(files, found), found)["body"]
    summary = split_summary(body)[0]
    assert len(body) <= LONGEST_BODY and len(summary) <= LONGEST_SUMMARY
    assert "`package-0-0 1.0`" in summary and " more" in summary and "`update`" in summary
    assert summary.count("<details>") == summary.count("</details>")


HOSTILE = st.lists(
    st.sampled_from(
        ["`", "``", "\n", "\n\n", "@all", "<b>", "[a](b)", "#1", "**", " ", "::error::", "##[x]", "\x1b[0m"]
    )
    | st.just("\n\n<!-- ecreview-summary -->\n\n"),
    min_size=1,
    max_size=5,
).map("".join)


@settings(max_examples=200)
@given(HOSTILE, HOSTILE, st.sampled_from([1, 20]))
def test_a_files_text_stays_text(first, second, count):
    from ecreview.report import text

    differences = [
        Difference(first, "changed", None, first, second),
        Difference("exts_list", "raised", first, "1", second, routine=True),
        Difference("dependencies", "dropped", second, first, supplier=first),
        Difference(second, "restated", routine=True),
        Difference("patches", "added", None, None, first, part=second),
    ]
    report = summarised([FileSummary(f"/{first}.eb", "added", second, differences * count)])
    tokens = MarkdownIt().parse(summary_markdown(report, LONGEST_SUMMARY))
    outside_code = [one for token in tokens for one in token.children or [token] if one.type != "code_inline"]
    assert not any(one.type in ("link_open", "fence", "code_block") for one in outside_code)
    assert not any(mark in one.content for one in outside_code for mark in ("@all", "<b>", "#1", "ecreview-summary"))
    shown = text.render(report)
    assert not obeyed(shown) and "\x1b" not in shown
