"""Where our commands differ from click's: words that start with a dash, and the advice on a mistake."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ecreview import UserError
from ecreview.engine.spelling import did_you_mean


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        line = _Line(ctx, args)
        with _advising(ctx, line):
            return super().parse_args(ctx, line.unambiguous())

    def get_short_help_str(self, limit: int = 45) -> str:
        """The whole first line, which click would cut short."""
        return (self.help or "").partition("\n")[0]


class Group(click.Group):
    command_class = Command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        if args in ([], ["--"]):
            click.echo(ctx.get_help(), err=True)
            ctx.exit(2)
        with _advising(ctx, _Line(ctx, args)):
            return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name in self.commands or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        if os.path.exists(name):
            raise UserError(f"There is no command `{name}`. To review it, run: ecreview check {name}")
        raise UserError(f"There is no command `{name}`.{did_you_mean(name, self.commands) or ' --help lists them.'}")


class _Line:
    """The words given to one command."""

    def __init__(self, context: click.Context, words: list[str]) -> None:
        end = words.index("--") if "--" in words else len(words)
        self.words, self._last_operands = words[:end], words[end + 1 :]
        options = [one for one in context.command.get_params(context) if isinstance(one, click.Option)]
        self.options = {flag: option for option in options for flag in (*option.opts, *option.secondary_opts)}
        self._with_value = {flag for flag, option in self.options.items() if not (option.is_flag or option.count)}

    def unambiguous(self) -> list[str]:
        """The same line, in a form that click cannot mistake.

        Left alone, it takes `--baseline --fix` for a file's name, `-j=2` for `=2` jobs and `-old copy.eb` for options.
        """
        options: list[str] = []
        operands: list[str] = []
        words = iter(self.words)
        for word in words:
            if word in self._with_value:
                value = next(words, "--")
                if self._is_option(value):
                    raise click.BadOptionUsage(word, f"{word} needs a value")
                options += [word, value]
            elif word[:2] in self._with_value and word[2] == "=":
                options += [word[:2], word[3:]]
            else:
                (options if self._is_option(word) else operands).append(word)
        return [*options, "--", *operands, *self._last_operands]

    def unknown_flags(self) -> Iterator[str]:
        """As they were typed: click reports `-fix` as `-f`."""
        return (word.partition("=")[0] for word in self.words if self._is_option(word) and not self._is_known(word))

    def _is_known(self, word: str) -> bool:
        return word.partition("=")[0] in self.options or word[:2] in self._with_value

    def _is_option(self, word: str) -> bool:
        """Of the words that start with a dash, a lone one, a number and a text with a space are not."""
        return word.startswith("-") and (self._is_known(word) or not re.search(r"^-(\d*|\d*\.\d+)$| ", word))


@contextmanager
def _advising(context: click.Context, line: _Line) -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        # --help and --version answer, and exit, whatever else is wrong with the line.
        for word in line.words:
            if (option := line.options.get(word)) and option.is_eager:
                context.command.parse_args(context, [word])
        if isinstance(error, click.NoSuchOption):
            flag = next(line.unknown_flags(), error.option_name)
            advice = did_you_mean(flag, [known for known in line.options if known.startswith("--")])
            raise UserError(f"There is no option {flag}.{advice or ' --help lists them.'}") from None
        raise UserError(f"{error.format_message().rstrip('.')}. See `{context.command_path} --help`.") from None
