from collections.abc import Iterator

from ecreview.api import Easyconfig, Finding, Fix, Severity, rule


@rule(Severity.WARNING, site=True, mentions=["sanity_check_commands"])
def faulty_sanity_command(easyconfig: Easyconfig) -> Iterator[Finding]:
    """A sanity command does not run as it is meant, or proves nothing.

    These are warnings, with unsafe fixes:

    - An item is no plain string. In place of a list EasyBuild runs the software's name with `-h`, and it takes a tuple
      only of exactly two. Such a pair works, so only the strict profile reports it.
    - An item is no shell command, such as `--help` or `import demo`, or the code after `-c` or `-e` has no quotes.
    - A command runs a file that the easyblock does not copy.
    - A command expects to be in the installation or the build folder, as `bin/demo` and `make check` do. All of them
      run in one temporary folder, which is empty until a command puts files into it.

    These are hints:

    - A command cannot fail. Only the status of its last call counts, and after `|| true`, `; echo` or `| head` that is
      0.
    - An editor or a bare interpreter expects a terminal, and gets none.
    - In the strict profile, a command reads from the build folder, which is gone under `eb --sanity-check-only`,
      or runs a whole test suite, which belongs in the test step.

    Bad:
        sanity_check_commands = [['demo', '--version']]
    Bad:
        sanity_check_commands = ['demo --check share/demo/example.in', 'demo --help || true']
    Good:
        sanity_check_commands = [
            'demo --check %(installdir)s/share/demo/example.in',
            'demo --help 2>&1 | grep Usage',
        ]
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
            is_one = " " not in (words[0] or "") or not any(words[1:])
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
