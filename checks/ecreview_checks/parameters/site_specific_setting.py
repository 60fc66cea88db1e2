import re
from collections.abc import Iterator

from ecreview.api import CommandLine, Easyconfig, Finding, Severity, rule, table

_TABLE = table("parameter_customs")
_SITE_PATH = rf"/(?:{'|'.join(_TABLE['site_folders'])})/[\w./-]+"
_STARTS_A_PATH = r"""(?:^|[\s='"]|file://|\s-[IL])"""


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
    for name, reason in _TABLE["site_policies"].items():
        if easyconfig.plain(name):
            setting = easyconfig.settings[name]
            yield Finding(setting.name_span, f"{reason}. Remove `{setting.spelling}`")
    for setting, value, text in easyconfig.strings if re.search(_SITE_PATH, easyconfig.source.text) else ():
        match = re.search(f"{_STARTS_A_PATH}({_SITE_PATH})", text) if setting.name not in _TABLE["prose"] else None
        if match and not ("sed" in text and any(word.rpartition("/")[2] == "sed" for word in CommandLine(text).words)):
            message = f"`{match[1]}` exists only at one site. Use a template or an environment variable"
            yield Finding(value.locate(match[1]), message)
