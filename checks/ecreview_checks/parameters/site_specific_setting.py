import re
from collections.abc import Iterator

from ecreview.api import CommandLine, Easyconfig, Finding, Repository, Severity, Span, rule, table

_TABLE = table("parameter_customs")
_SITE_PATH = rf"/(?:{'|'.join(_TABLE['site_folders'])})/[\w./-]+"
_STARTS_A_PATH = r"""(?:^|[\s='",;]|:(?!//)|file://|(?<![\w-])-[IL])"""
_LICENCE_SERVER = r"\b\d{4,5}@(?![\w.-]*example)[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b"
_AFTER_A_PORT = r"@(?<=\d{4}@)"


@rule(Severity.HINT, notable=True)
def site_specific_setting(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """The file has a path, a licence server or a policy of one site.

    An easyconfig that is shared must work anywhere. A path under `/home`, `/scratch`, `/apps` or the like exists only
    where it was written, and `hiddendependencies`, `hidden` and `group` belong in a site's configuration. Paths in
    prose are fine, and so are those in a `sed` command, which usually takes them out of the sources. Outside upstream's
    repository, only the strict profile has these hints.

    Bad:
        configopts = '--with-data=/scratch/shared/genomes'
    Good:
        configopts = '--with-data=%(installdir)s/data'
    """
    for place, message in _site_specifics(easyconfig):
        yield Finding(place, message, notable=repository.is_upstream)


def _site_specifics(easyconfig: Easyconfig) -> Iterator[tuple[Span, str]]:
    for name, reason in _TABLE["site_policies"].items():
        if easyconfig.plain(name):
            setting = easyconfig.settings[name]
            yield setting.span, f"{reason}. Remove `{setting.spelling}`"
    for setting, value, text in easyconfig.strings if re.search(_SITE_PATH, easyconfig.source.text) else ():
        is_suspect = "/" in text and setting.name not in _TABLE["prose"] and re.search(_SITE_PATH, text)
        match = is_suspect and re.search(f"{_STARTS_A_PATH}({_SITE_PATH})", text)
        if match and not ("sed" in text and any(word.rpartition("/")[2] == "sed" for word in CommandLine(text).words)):
            message = f"`{match[1]}` exists only at one site. Use a template or an environment variable"
            yield value.locate(match[1]), message
    has_server = re.search(_AFTER_A_PORT, easyconfig.source.text) and re.search(_LICENCE_SERVER, easyconfig.source.text)
    for setting, value, text in easyconfig.strings if has_server else ():
        if setting.name not in _TABLE["prose"] and (match := re.search(_LICENCE_SERVER, text)):
            message = f"`{match[0]}` is the licence server of one site. Leave it to each site, and say so in a comment"
            yield value.locate(match[0]), message
