"""Which of a software's easyconfigs are precedents, by what else is in the run."""

import pytest

from ecreview.api import has_precedents, has_successor, precedents, successors
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from tests.support import completed

FILES = {"own": ("2.0", "13.3.0"), "twin": ("2.0", "14.3.0"), "older": ("1.0", "13.3.0"), "newer": ("3.0", "13.3.0")}


@pytest.mark.parametrize(
    ("run", "is_upstream", "expected"),
    [
        ({"own"}, True, {"twin", "older", "newer"}),
        ({"own", "twin", "newer"}, True, {"older"}),
        ({"own", "twin", "newer"}, False, {"older", "newer"}),
        (set(FILES), True, {"older", "newer"}),
    ],
    ids=["one file", "pull request", "site", "whole tree"],
)
def test_precedents(tmp_path, knowledge, run, is_upstream, expected):
    paths = {}
    for role, (version, gcc) in FILES.items():
        paths[role] = tmp_path / f"demo-{version}-GCC-{gcc}.eb"
        paths[role].write_text(completed(f"version = '{version}'\ntoolchain = {{'name': 'GCC', 'version': '{gcc}'}}\n"))
    checked = [str(paths[role]) for role in sorted(run)]
    repository = Repository(
        [Root(str(tmp_path))], knowledge, Files(), Cache(None), is_upstream=is_upstream, checked=checked
    )
    own = repository.load(repository.entry(paths["own"].name))
    assert {one.file_name for one in precedents(own, repository)} == {paths[role].name for role in expected}
    assert has_precedents(own, repository)
    assert has_successor(own, repository) == bool(successors(own, repository)) == (expected != {"older"})
    assert not has_successor(own, repository, easyblock="Another")
