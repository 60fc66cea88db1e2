from __future__ import annotations

from collections.abc import Iterator

from ecreview.api import Easystack, Finding, Severity, rule
from ecreview_checks.easystacks._eessi import EESSI, eessi_folders, is_older_than

_BY_COMMIT = EESSI["option_by_commit"]


@rule(Severity.WARNING, mentions=["from-pr"])
def easystack_from_pr(stack: Easystack) -> Iterator[Finding]:
    """An EESSI easystack takes files from a pull request, where a commit is asked for.

    What `from-pr` fetches can change, so the installation cannot be repeated, and every use counts against GitHub's
    rate limit. The rule applies only below `easystacks/<repository>.eessi.io/`, to files for EasyBuild 4.9.2 or newer.

    Bad (easystacks/software.eessi.io/2025.06/eessi-2025.06-eb-5.1.1-2024a.yml):
        easyconfigs:
          - demo-1.0-GCC-13.3.0.eb:
              options:
                from-pr: 12345
    Good (easystacks/software.eessi.io/2025.06/eessi-2025.06-eb-5.1.1-2024a.yml):
        easyconfigs:
          - demo-1.0-GCC-13.3.0.eb:
              options:
                from-commit: 0a1b2c3d4e5f60718293a4b5c6d7e8f901234567
    """
    if eessi_folders(stack) is None or is_older_than(stack, EESSI["commits_since_easybuild"]):
        return
    for name, value in (option for entry in stack.entries for option in entry.options):
        if name.text in _BY_COMMIT:
            pull_request = f"pull request {value.text}" if value.text else "the pull request"
            yield Finding(
                name,
                f"What `{name.text}` fetches can change. Use `{_BY_COMMIT[name.text]}` with the commit of "
                f"{pull_request}, and link to that in a comment",
            )
