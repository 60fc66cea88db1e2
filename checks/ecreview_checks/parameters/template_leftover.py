import re
from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Severity, rule

from ._wording import removal

_PLACEHOLDER = re.compile(
    r"|x{3,}|\.{3}|\?+|todo|tbd|tba|fixme|changeme|<[\w ]+>|homepage|description|template|https?://"
    r"|(?:https?://)?(?:www\.)?(?:example|domain|homepage|x{3,})\.(?:com|org|net)/?",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"\?{3}|\b(?:TODO|FIXME|TBD|Lorem ipsum)\b")
# What EasyBuild itself writes into the files that it generates or archives.
_GENERATED = ("# Built with EasyBuild version", "# It was auto-generated based on a template")


@rule(Severity.HINT)
def template_leftover(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A placeholder, or something that EasyBuild generated, is still in the file.

    The homepage and the description end up in the module's help. For software with no homepage, write `'(none)'`.
    `buildstats` and the "Built with" comment come from the copy that EasyBuild archives after a build, and describe one
    machine. The fix removes `buildstats`, and is unsafe.

    Bad:
        homepage = 'TODO'
    Good:
        homepage = 'https://example.org/demo'
    """
    for name in ("homepage", "description"):
        value = easyconfig.get(name)
        if value is None or value.text is None:
            continue
        if _PLACEHOLDER.fullmatch(value.text.strip()):
            yield Finding(value, f"{value.brief} is a placeholder. Write the software's real {name}")
        elif match := _UNFINISHED.search(value.text):
            yield Finding(value.locate(match.group()), f"The {name} still has `{match.group()}` in it. Finish it")
    if (statistics := easyconfig.settings.get("buildstats")) is not None:
        message = "`buildstats` records one build on one machine. Remove it"
        yield Finding(statistics.name_span, message, fix=removal(statistics, is_safe=False))
    for comment in easyconfig.source.comments if any(one in easyconfig.source.text for one in _GENERATED) else ():
        if comment.text.startswith(_GENERATED):
            yield Finding(comment, "This comment is left from a file that EasyBuild generated. Remove it")
