from __future__ import annotations

import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, Span, downloads_of, rule

_EXPLANATION = r"(?i)sub-?(module|project)|commit|\bhash|revision|\bsha\b|\bpin|\btags?\b|releases|3rd|third|https?://"


@rule(Severity.HINT)
def unexplained_commit(easyconfig: Easyconfig) -> Iterator[Finding]:
    """Several extra sources are pinned to commits, and no comment says where the hashes come from.

    An archive from GitHub leaves out submodules, so easyconfigs download each at the commit that the release refers to.
    Whoever updates the easyconfig has to find all those hashes again, and needs to know where to look.

    A comment that speaks of submodules, commits or revisions, or gives a link, is enough: above or inside `sources`, or
    at a helper that holds one of the hashes.

    Bad:
        sources = [
            SOURCE_TAR_GZ,
            {'download_filename': '4e1f07c.tar.gz', 'filename': 'parser-4e1f07c.tar.gz'},
            {'download_filename': 'b93d5a2.tar.gz', 'filename': 'solver-b93d5a2.tar.gz'},
        ]
    Good:
        # The commits are those that `git submodule status` gives at the release's tag.
        sources = [
            SOURCE_TAR_GZ,
            {'download_filename': '4e1f07c.tar.gz', 'filename': 'parser-4e1f07c.tar.gz'},
            {'download_filename': 'b93d5a2.tar.gz', 'filename': 'solver-b93d5a2.tar.gz'},
        ]
    """
    for setting in easyconfig.find("sources"):
        further = downloads_of(setting.section)[1 : len(setting.value.items)] if setting.value.items[2:] else ()
        commits = [commit for download in further if (commit := download.commit)]
        if len({commit.hash for commit in commits}) < 2:
            continue
        # A comment counts anywhere from the first hash or address to the end of `sources`.
        spans = [literal.span for commit in commits for literal in commit.value.literals()]
        spans += [one.span for one in (setting, setting.section.settings.get("source_urls")) if one]
        comments = easyconfig.source.comments_about(Span(min(spans).start, max(span.end for span in spans)))
        if not any(re.search(_EXPLANATION, comment.text) for comment in comments):
            message = f"{len(commits)} of these sources are pinned to commits, such as `{commits[0].hash[:12]}`. "
            message += "Say in a comment where the hashes come from, so that the next update can find the new ones"
            yield Finding(setting.name_span, message)
