"""The part of wrong-type about a helper that holds a version as a number."""

from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity

from .wrong_type import wrong_type


@wrong_type.also(Severity.HINT, notable=True)
def _version_as_number(easyconfig: Easyconfig) -> Iterator[Finding]:
    for name, value in easyconfig.helpers.items():
        if value.type is float and value.is_literal and "ver" in name.lower():
            quoted = easyconfig.source.quote(value.code)
            message = f"`{name}` is a number, so a version such as 3.20 reads as 3.2. Write `{quoted}`"
            yield Finding(value, message, fix=Fix.unsafe("Put it in quotes", value.replace(quoted)))
