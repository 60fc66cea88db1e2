from collections.abc import Iterator

from ecreview.api import BYTE_ORDER_MARK, BrokenFile, Easyconfig, Edit, Finding, Fix, Severity, Span, rule

_ADVICE = {
    "encoding": "Save it as UTF-8 text",
    "conflict": "Finish the merge: keep one side and delete the markers",
    "empty": "Write the easyconfig or delete the file",
}
_TYPOGRAPHIC = "\u2018\u2019\u201c\u201d\u00a0"


@rule(Severity.ERROR, site=True, when_touched=True)
def syntax_error(file: BrokenFile) -> Iterator[Finding]:
    """The file does not parse, so EasyBuild refuses it.

    That is also so for a file that is empty, holds conflict markers, starts with a byte-order mark or is not UTF-8.
    The safe fix drops a byte-order mark. No other rule looks at a file that does not parse.

    Bad:
        dependencies = [('zlib', '1.3.1')
    Good:
        dependencies = [('zlib', '1.3.1')]
    """
    if file.cause == "syntax":
        is_typographic = file.source[file.span][:1] in tuple(_TYPOGRAPHIC)
        advice = ". Retype it: a word processor has replaced a plain quote or space" if is_typographic else ""
        yield Finding(file.span, f"This does not parse: {file.reason}{advice}")
    elif file.cause in _ADVICE:
        yield Finding(file.span, f"{file.reason[0].upper()}{file.reason[1:]}. {_ADVICE[file.cause]}")


@syntax_error.also(Severity.ERROR, site=True, when_touched=True)
def byte_order_mark(easyconfig: Easyconfig) -> Iterator[Finding]:
    if easyconfig.source.has_byte_order_mark:
        yield Finding(
            Span(0, 0),
            "The file starts with a byte-order mark, which EasyBuild refuses. Save it as UTF-8 without one",
            fix=Fix.safe("Drop the mark", [Edit(BYTE_ORDER_MARK)]),
        )
