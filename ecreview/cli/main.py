"""The `ecreview` command."""

from __future__ import annotations

import gc
import os
import sys

import click

from ecreview import UserError, __version__
from ecreview.cli.check import check
from ecreview.cli.console import say
from ecreview.cli.rules import rules
from ecreview.cli.show import show


@click.group(commands=[check, rules, show], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ecreview")
def ecreview() -> None:
    """Lint, review and fix EasyBuild's easyconfigs, without executing them."""


def main() -> None:
    # Trees make millions of objects, and scanning them takes a third of a run. The engine collects between batches.
    gc.disable()
    code = _exit_code()
    gc.freeze()  # or Python scans them once more as it shuts down
    sys.exit(code)


def _exit_code() -> int:
    try:
        with ecreview.make_context("ecreview", sys.argv[1:]) as context:
            return int(ecreview.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        if sys.argv[1:] and sys.argv[1] not in ecreview.commands and os.path.exists(sys.argv[1]):
            say(f"To review it, run: ecreview check {sys.argv[1]}")
    except UserError as error:
        say(str(error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it shuts down
        return 141
    except OSError as error:
        say(str(error))
    except Exception:
        import traceback

        traceback.print_exc()
        say("This is a bug in ecreview. Please report it with the lines above.")
    return 2
