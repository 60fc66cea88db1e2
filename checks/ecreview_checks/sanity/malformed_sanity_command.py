from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, rule


@rule(Severity.WARNING, site=True, mentions=["sanity_check_commands"])
def malformed_sanity_command(easyconfig: Easyconfig) -> Iterator[Finding]:
    """An item of `sanity_check_commands` is not a plain string.

    EasyBuild joins a tuple of two. Of a longer one it drops the rest, at a shorter one it crashes, and in place of a
    list it runs the software's name with `-h`. A pair works, so only the strict profile reports it. The fix is unsafe.

    Bad:
        sanity_check_commands = [['demo', '--version']]
    Good:
        sanity_check_commands = ['demo --version']
    """
    for setting in easyconfig.find("sanity_check_commands"):
        pairs = []
        for item in setting.value.items if setting.value.type is list else ():
            words = [one.text for one in item.items]
            if not words or None in words:
                continue
            joined = " ".join(filter(None, words))
            is_written_out = item.is_literal and all(one.is_literal for one in item.items)
            # With spaces in the first, they are whole commands.
            is_one = " " not in (words[0] or "")
            fix = (
                Fix.unsafe("Write one string", item.replace_with_string(joined)) if is_written_out and is_one else None
            )
            advice = f"Write `{joined!r}`" if is_one else "Write each command as one string"
            if item.type is list:
                yield Finding(
                    item, f"In place of a list, EasyBuild runs the software's name with `-h`. {advice}", fix=fix
                )
            elif len(words) != 2:
                yield Finding(
                    item, f"EasyBuild takes a tuple of exactly two, the program and its options. {advice}", fix=fix
                )
            else:
                pairs.append(
                    Finding(item, f"A command is plainer as one string. {advice}", fix=fix, severity=Severity.HINT)
                )
        yield from pairs[:1]
