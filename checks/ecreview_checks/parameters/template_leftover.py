import re
from collections.abc import Iterator

from ecreview.api import Comment, Easyconfig, Edit, Finding, Fix, Repository, Severity, rule

from ._copied import copied_description, copied_homepage, other_versions
from ._idle import idle_settings
from ._wording import removal

_PLACEHOLDER = re.compile(
    r"|x{3,}|\.+|-+|\?+|todo|tbd|tba|fixme|changeme|n/?a|unknown|foo|test|[<\[][\w .]+[>\]]|https?://\.*"
    r"|(?:an? |the |my |your )?(?:short |brief )?(?:homepage|description|template|placeholder|url)"
    r"(?: goes)?(?: here)?\.?"
    r"|(?:add|insert|enter|put|write) [\w ']+ here\.?"
    r"|(?:https?://)?(?:www\.)?(?:example|domain|homepage|website|none|todo|x{3,})\.(?:com|org|net)/?",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"\?\?\?|T(?<!\wT)(?:ODO|BD)\b|F(?<!\wF)IXME\b|L(?<!\wL)orem ipsum\b")
# What EasyBuild itself writes into the files that it generates or archives, and above a list of crates.
_GENERATED = (
    "# Built with EasyBuild version",
    "# It was auto-generated based on a template",
    "# Other crates (no source in Cargo.lock)",
)
_OF_A_TEMPLATE = re.compile(
    r"#+\s*(?:(?:this is )?(?:an? |the )?(?:easyconfig |easybuild )?(?:template|skeleton)(?: easyconfig| file)?"
    r"(?: for (?!.*:$)| to |$)"
    r"|(?:replace|update) (?:this )?with (?:the )?(?:actual|correct|desired|real|your)"
    r" (?:version|checksum|sha|url|name)"
    r"|(?:authors?|maintainer):+ *(?:<?your name|first ?name|x{3}|todo))",
    re.IGNORECASE,
)


@rule(Severity.HINT, notable=True)
def template_leftover(easyconfig: Easyconfig, repository: Repository) -> Iterator[Finding]:
    """Something is left from a template, from the file that this one was copied from, or from EasyBuild.

    The homepage and the description end up in the module's help, so they must be no placeholder and not another
    program's. For software with no homepage, write `'(none)'`. `buildstats` and the "Built with" comment come from the
    copy that EasyBuild archives after a build, and describe one machine. Also reported are a template's own comments, a
    sibling's version in a text, and settings that nothing uses: `source_urls` beside a clone, `github_account` with no
    GitHub address, options for extensions or components that are not there, and `pic` where nothing needs it.
    Such settings are left to the strict profile unless the software is new.

    The unsafe fix removes `buildstats`, a comment or an unused setting.

    Bad:
        homepage = 'TODO'
    Good:
        homepage = 'https://example.org/demo'
    """
    yield from _placeholders(easyconfig)
    if (statistics := easyconfig.settings.get("buildstats")) is not None:
        message = "`buildstats` records one build on one machine. Remove it"
        yield Finding(statistics, message, fix=removal(statistics, is_safe=False))
    for comment in easyconfig.source.comments:
        if comment.text.startswith(_GENERATED):
            yield _leftover(easyconfig, comment, "a file that EasyBuild generated")
        elif _OF_A_TEMPLATE.match(comment.text):
            yield _leftover(easyconfig, comment, "a template")
    yield from idle_settings(easyconfig, repository)
    yield from other_versions(easyconfig, repository)
    yield from copied_description(easyconfig, repository)
    yield from copied_homepage(easyconfig, repository)


def _placeholders(easyconfig: Easyconfig) -> Iterator[Finding]:
    for name in ("homepage", "description"):
        value = easyconfig.get(name)
        if value is None or value.text is None:
            continue
        if _PLACEHOLDER.fullmatch(value.text.strip()):
            otherwise = ", or `'(none)'` if it has none" if name == "homepage" else ""
            yield Finding(value, f"{value.brief} is a placeholder. Write the software's real {name}{otherwise}")
        elif match := _UNFINISHED.search(value.text):
            yield Finding(value.locate(match.group()), f"The {name} still has `{match.group()}` in it. Finish it")


def _leftover(easyconfig: Easyconfig, comment: Comment, origin: str) -> Finding:
    edits = [Edit(easyconfig.source.whole_lines(comment.span), "")] if comment.is_alone else []
    return Finding(
        comment, f"This comment is left from {origin}. Remove it", fix=Fix.unsafe("Remove the comment", edits)
    )
