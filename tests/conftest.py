import os
import subprocess

import pytest
from hypothesis import settings

from ecreview.knowledge.loading import load_knowledge
from ecreview.storage.cache import Cache
from tests.editor import Editor
from tests.git_repository import GitRepository
from tests.port_world import World
from tests.site_with_sources import Site
from tests.support import ECREVIEW

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite expected files and generated docs")


def pytest_collection_modifyitems(items):
    """The few long ones go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.get_closest_marker("installation") is None)


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("EASYBUILD_", "GITHUB_", "GH_", "GIT_")) or name in ("NO_COLOR", "FORCE_COLOR"):
                patch.delenv(name)
        patch.setenv("ECREVIEW_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def knowledge(own_environment):
    return load_knowledge(Cache.of_user())


@pytest.fixture
def expect(request):
    """Compare bytes with a file; None means that the file must not exist."""

    def compare(path, actual):
        if request.config.getoption("--update"):
            path.unlink(missing_ok=True) if actual is None else path.write_bytes(actual)
        expected = path.read_bytes() if path.exists() else None
        texts = [None if one is None else one.decode(errors="backslashreplace") for one in (actual, expected)]
        assert texts[0] == texts[1], f"{path} differs; if that is right, run pytest --update"

    return compare


@pytest.fixture
def ecreview(tmp_path, knowledge):
    """Run the real command, by default in the test's folder."""

    def run(*arguments, cwd=tmp_path, env=None, **options):
        command = [ECREVIEW, *map(str, arguments)]
        environment = {**os.environ, **(env or {})}
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture
def world(tmp_path, ecreview):
    return World(tmp_path / "checkout", ecreview)


@pytest.fixture
def site(tmp_path, knowledge):
    return Site(tmp_path, knowledge)


@pytest.fixture(scope="session")
def running_editor(knowledge):
    with Editor() as editor:
        yield editor
        assert editor.shut_down() == 0


@pytest.fixture
def editor(running_editor):
    """One server lives through all tests, and logs no error in any."""
    yield running_editor
    for path in list(running_editor.texts):
        running_editor.close(path)
    running_editor.request("textDocument/hover", textDocument={"uri": "none:"}, position={"line": 0, "character": 0})
    heard, running_editor.heard = running_editor.heard, []
    assert not [one for one in heard if one.get("method") == "window/logMessage" and one["params"]["type"] == 1]


@pytest.fixture
def checkout(tmp_path):
    """Like upstream's, in a folder whose name must be escaped in a URI."""
    return GitRepository.like_upstream(tmp_path / "my work #1 é")
