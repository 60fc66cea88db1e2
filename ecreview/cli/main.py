"""The `ecreview` command."""

from __future__ import annotations

import gc
import importlib
import os
import sys

from ecreview import UserError
from ecreview.cli.console import say


def main() -> None:
    # Trees make millions of objects, and scanning them takes a third of a run. The engine collects between batches.
    gc.disable()
    code = _exit_code()
    gc.freeze()  # or Python scans them once more as it shuts down
    sys.exit(code)


def _exit_code() -> int:
    try:
        from ecreview.cli.arguments import parse_arguments

        name, options = parse_arguments(sys.argv[1:])
        return int(importlib.import_module(f"ecreview.cli.{name}").command(options))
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
