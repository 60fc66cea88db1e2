"""Where this copy of ecreview came from, so that a review can link to the rules and say how to install it."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from ecreview.changes.git import ask
from ecreview.engine.discovery import installed_stamp
from ecreview.engine.rule import Rule
from ecreview.storage.cache import Cache, digest

VARIABLE = "ECREVIEW_HOME_URL"
_NAME = r"[\w-]+/[\w.-]+?"
_GIVEN = re.compile(rf"(https?://[\w.-]+(?::\d+)?/(?:[\w.-]+/)*?{_NAME})(?:\.git)?/?(?:@([\w./-]*))?", re.ASCII)
# Only this server: the address of a private one, a password or a local path must not get into a public review.
_FOUND = re.compile(rf"(?:\w+://)?(?:[^@/]+@)?github\.com[:/]({_NAME})(?:\.git)?/?", re.ASCII)


class Home(NamedTuple):
    url: str
    revision: str | None

    @property
    def requirement(self) -> str:
        """For pip."""
        return f"git+{self.url}" + (f"@{self.revision}" if self.revision else "")

    def page_of(self, rule: Rule) -> str | None:
        """None for a plug-in's rule."""
        if not rule._is_built_in:
            return None
        return f"{self.url}/blob/{self.revision or 'HEAD'}/docs/rules/{rule.family}.md#{rule.id}"


def local_page_of(rule: Rule) -> str | None:
    """In the folder that ecreview was installed from, if that is still there."""
    record = _record()
    page = Path(unquote(urlsplit(record.get("url", "")).path), "docs", "rules", f"{rule.family}.md")
    is_there = "dir_info" in record and rule._is_built_in and os.path.isfile(page)
    return f"{page.as_uri()}#{rule.id}" if is_there else None


def _record(cache: Cache | None = None) -> dict[str, Any]:
    """To import `metadata` takes a twentieth of a small review."""
    name = f"origin-{digest(sys.path, installed_stamp())}"
    text = cache.load(name) if cache else None
    if text is None:
        from importlib import metadata

        found = next(iter(metadata.distributions(name="ecreview")), None)
        text = (found and found.read_text("direct_url.json")) or "{}"
        if cache:
            cache.store(name, text)
    return dict(json.loads(text))


def find_home(cache: Cache | None = None) -> Home | None:
    """By the variable; else by what pip recorded, which is a git URL, or a folder that may be a clone."""
    if given := _GIVEN.fullmatch(os.environ.get(VARIABLE, "").strip()):
        return Home(given[1], given[2] or None)
    record = _record(cache)
    url, folder = record.get("url", ""), unquote(urlsplit(record.get("url", "")).path)
    if "dir_info" in record and os.path.exists(os.path.join(folder, ".git")):
        url = ask(folder, "remote", "get-url", "origin", env={"GIT_DIR": None, "GIT_WORK_TREE": None}) or ""
    found = _FOUND.fullmatch(url)
    return found and Home(f"https://github.com/{found[1]}", record.get("vcs_info", {}).get("commit_id"))
