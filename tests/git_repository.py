"""Real git repositories, for tests of changes."""

import os
import shutil
import subprocess

from tests.support import FIXTURES

IDENTITY = {
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.org",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.org",
    "GIT_CONFIG_GLOBAL": os.devnull,
}

PIN = "('zlib', '1.3.1', '', SYSTEM)"
"""A warning with a fix, which a change does not answer for if it is old."""


def easyconfig(name="demo", version="1.0", dependencies=(), extra=""):
    listed = "".join(f"    {dependency},\n" for dependency in dependencies)
    return (
        f"easyblock = 'ConfigureMake'\n\nname = '{name}'\nversion = '{version}'\n\n"
        f"homepage = 'https://example.org/{name}'\ndescription = 'A demonstration.'\n\n"
        "toolchain = {'name': 'GCC', 'version': '13.3.0'}\n\n"
        + (f"{extra}\n\n" if extra else "")
        + (f"dependencies = [\n{listed}]\n\n" if listed else "")
        + "sanity_check_paths = {\n    'files': ['bin/%(name)s'],\n    'dirs': [],\n}\n\nmoduleclass = 'tools'\n"
    )


def path_of(name="demo", version="1.0"):
    return f"easybuild/easyconfigs/{name[0].lower()}/{name}/{name}-{version}-GCC-13.3.0.eb"


class GitRepository:
    def __init__(self, top):
        self.top = top

    @classmethod
    def like_upstream(cls, top):
        """The fixtures' repository in upstream's layout, committed on the branch `develop`."""
        shutil.copytree(FIXTURES / "repository", top / "easybuild" / "easyconfigs")
        repository = cls(top)
        repository.git("init", "--quiet", "--initial-branch=develop")
        repository.commit({"test/easyconfigs/easyconfigs.py": ""})
        return repository

    def git(self, *arguments):
        environment = {**os.environ, **IDENTITY}
        done = subprocess.run(["git", *arguments], cwd=self.top, env=environment, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def write(self, files):
        """None deletes."""
        for name, content in files.items():
            path = self.top / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def branch(self, name="topic"):
        self.git("checkout", "--quiet", "-B", name)

    def switch(self, name):
        self.git("checkout", "--quiet", name)
