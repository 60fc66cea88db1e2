"""The `ecreview` command."""

from __future__ import annotations

import atexit
import gc
import os
import sys

from ecreview import UserError
from ecreview.cli.console import discard, prepare_streams, say, say_lines
from ecreview.knowledge.import_path import missing_library, own_folders_first

_COMPLETION_VARIABLE = "_ECREVIEW_COMPLETE"


def main() -> None:
    # Trees make millions of objects, and scanning them takes a third of a run. The engine collects between batches.
    gc.disable()
    code = _exit_code()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            discard(stream)
    # Freeing them one by one, as Python does when it shuts down, would take a tenth of a small run.
    atexit._run_exitfuncs()
    os._exit(code)


def _exit_code() -> int:
    try:
        prepare_streams()
        return _run()
    except UserError as error:
        say(str(error))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        say(str(error))
    except Exception as error:
        if advice := missing_library(error):
            say(advice)
            return 2
        import traceback

        say_lines(traceback.format_exc().splitlines())
        say("This is a bug in ecreview. Please report it with the lines above.")
    return 2


def _run() -> int:
    sys.path[:] = own_folders_first()
    # Here, so that Ctrl-C is quiet during these imports too.
    from ecreview.cli.head_start import options_of_check

    if not os.environ.get(_COMPLETION_VARIABLE) and (options := options_of_check(sys.argv[1:])):
        from ecreview.cli.check import run

        return run(options)
    return _run_click()


def _run_click() -> int:
    from click.exceptions import Exit

    from ecreview.cli.commands import ecreview

    if os.environ.get(_COMPLETION_VARIABLE):
        from ecreview.cli.completion import complete

        return complete(ecreview, _COMPLETION_VARIABLE)
    # Not by click's `main`, which has its own exit code and output for Ctrl-C and for a broken pipe.
    try:
        with ecreview.make_context("ecreview", sys.argv[1:]) as context:
            return int(ecreview.invoke(context))
    except Exit as stop:
        return stop.exit_code
