"""The forms of a list of compute capabilities, each shown by what it is for 8.0 and 9.0."""

from __future__ import annotations

import re

from ecreview_checks.cuda._cuda import FACTS

FORMS: dict[str, str] = FACTS["templates"]
FLAGS_BY_LOOP = "$(for cc in %(cuda_int_space_sep)s; do echo -gencode arch=compute_$cc,code=sm_$cc; done | xargs)"

_NAME_BEFORE = re.compile(r"""(?:-D|(?<![\w-]))([-\w]+)(?::[A-Z]+)?[= ]\\?["']?$""")
_LONGEST_NAME = 80


def template_for(form: str) -> str | None:
    return next((f"%({name})s" for name in FORMS if FORMS[name] == form), None)


def separator_of(form: str) -> str | None:
    return next((one for one in form if one in " ;,"), None)


def reader_before(text: str, offset: int) -> str:
    """The variable or option whose value starts here, without a `-D`. Empty if there is none."""
    match = _NAME_BEFORE.search(text, max(offset - _LONGEST_NAME, 0), offset)
    return match[1] if match and ("=" in match[0] or match[1].startswith("-")) else ""


def forms_read_by(reader: str) -> list[str]:
    """The customary one first. Empty if it is not known."""
    return list(FACTS["forms_by_reader"].get(reader, ()))
