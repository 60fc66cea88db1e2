"""Most commands are only words and operators, which a pattern reads several times as fast as the parser does."""

from __future__ import annotations

import re

_QUOTED = r"""'[^'\n]*'|"[^"\n$`\\]*\""""
_PIECE = rf"(?:[\w./=:,+@%*-]|{_QUOTED})"
_ASSIGNMENT = rf"[A-Za-z]\w*={_PIECE}+"
_KEYWORD = r"(?:case|declare|do|done|elif|else|esac|export|fi|for|function|if|in|local|readonly|select|then|typeset"
_KEYWORD += r"|unset|unsetenv|until|while)\b"
_CALL = rf"(?:export(?: +{_ASSIGNMENT})+|(?:{_ASSIGNMENT} +)*(?!{_KEYWORD})[A-Za-z_./][\w./-]*(?: +(?!=){_PIECE}+)*)"
_OPERATOR = r"&&|\|\|?|;"

PLAIN = re.compile(rf"(?: *{_CALL} *(?:(?:{_OPERATOR})(?= *\S)|\Z))+", re.ASCII)
"""For text whose templates and variables are masked."""
TOKEN = re.compile(rf"""({_OPERATOR})|(?:[^ '"&|;]+|{_QUOTED})+""")
"""In plain text: an operator, which is the group, or a word."""
QUOTED = re.compile(_QUOTED)
