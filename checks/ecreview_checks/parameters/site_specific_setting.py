import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule

_ROOTS = "appl|apps|cluster|cvmfs|gpfs|home|lustre|mnt|nfs|proj|project|projects|scratch|software|sw|user|users|work"
_SITE_PATH = re.compile(rf"/(?:{_ROOTS})/[\w./-]+")
_STARTS_A_PATH = re.compile(r"(?:^|[\s='\"]|file://|\s-[IL])\Z")
_POLICIES = {
    "group": "Which group may use an installation is for each site to decide, with `--group` or a hook",
    "hidden": "Which modules are hidden is for each site to decide, with `--hidden` or `--hide-deps`",
    "hiddendependencies": "Which modules are hidden is for each site to decide, with `--hide-deps`",
}
_PROSE = ("description", "docurls", "download_instructions", "examples", "homepage", "modloadmsg", "usage")


@rule(Severity.HINT)
def site_specific_setting(easyconfig: Easyconfig) -> Iterator[Finding]:
    """The file has a path or a policy of one site.

    An easyconfig that is shared must work anywhere. A path under `/home`, `/scratch`, `/apps` or the like exists only
    where it was written, and `hiddendependencies`, `hidden` and `group` belong in a site's configuration. Paths in
    prose are fine, and so are those in a `sed` command, which usually takes them out of the sources.

    Bad:
        configopts = '--with-data=/scratch/shared/genomes'
    Good:
        configopts = '--with-data=%(installdir)s/data'
    """
    for name, reason in _POLICIES.items():
        setting = easyconfig.settings.get(name)
        if setting is not None and setting.value.plain:
            yield Finding(setting.name_span, f"{reason}. Remove `{setting.spelling}`")
    if not _SITE_PATH.search(easyconfig.source.text):
        return
    for setting, value, text in easyconfig.strings:
        if setting.name in _PROSE or setting.name == "buildstats" or "sed " in text:
            continue
        for match in _SITE_PATH.finditer(text):
            if _STARTS_A_PATH.search(text[max(match.start() - 8, 0) : match.start()]):
                message = f"`{match.group()}` exists only at one site. Use a template or an environment variable"
                yield Finding(value.locate(match.group()), message)
                break
