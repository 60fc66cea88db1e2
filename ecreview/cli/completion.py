"""Shell completion by click's protocol, mended where its scripts trip over `--option=value` and commas."""

from __future__ import annotations

import io
import os
from contextlib import redirect_stderr, redirect_stdout

import click
from click.shell_completion import BashComplete, CompletionItem, FishComplete, ZshComplete

from ecreview import UserError
from ecreview.cli.console import emit


class _Bash(BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        """bash makes three words of `--option=value`."""
        words, typed = super().get_completion_args()
        return [word for word in words if word != "="], typed


class _Zsh(ZshComplete):
    # click's script replaces all of `--option=value` by the value.
    source_template = """\
#compdef %(prog_name)s

%(complete_func)s() {
    local kind value meaning response
    local -a candidates
    response=$(env %(complete_var)s=zsh_complete COMP_WORDS="${words[*]}" COMP_CWORD=$((CURRENT - 1)) %(prog_name)s)
    compset -P 1 '--*='
    for kind value meaning in "${(@f)response}"; do
        case $kind in
            dir) compset -P '*:'; _files -/; return ;;
            file) _files; return ;;
            plain) candidates+=("$value${${meaning:#_}:+:$meaning}") ;;
        esac
    done
    _describe -V %(prog_name)s candidates
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    %(complete_func)s "$@"
else
    compdef %(complete_func)s %(prog_name)s
fi
"""


class _Fish(FishComplete):
    # click's script cuts a value at its first comma, and offers nothing after `--option=`.
    source_template = """\
function %(complete_func)s
    set -l typed (commandline -ct)
    set -l option (string match --regex -- '^--[^=]+=' "$typed")
    for line in (env %(complete_var)s=fish_complete COMP_WORDS=(commandline -cp) COMP_CWORD="$typed" %(prog_name)s)
        set -l item (string split --max 1 , -- $line)
        switch $item[1]
            case dir
                __fish_complete_directories $item[2]
            case file
                __fish_complete_path $item[2]
            case plain
                printf '%%s\\n' $item[2]
        end
    end | string replace --regex -- '^' "$option"
end

complete --no-files --command %(prog_name)s --arguments '(%(complete_func)s)'
"""

    def format_completion(self, item: CompletionItem) -> str:
        return f"{item.type},{item.value}" + (f"\t{item.help}" if item.help else "")


_SHELLS = {"bash": _Bash, "zsh": _Zsh, "fish": _Fish}


def complete(command: click.Command, variable: str) -> int:
    """Print the script or the candidates that the environment variable asks for."""
    name, _, request = os.environ[variable].partition("_")
    if name not in _SHELLS or request not in ("source", "complete"):
        raise UserError(f"Set {variable} to bash_source, zsh_source or fish_source.")
    shell = _SHELLS[name](command, {}, "ecreview", variable)
    if request == "source":
        emit(shell.source())
        return 0
    # Anything else would land in the line that is being typed. A real run tells what is wrong with a plug-in.
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            candidates = shell.complete()
    except Exception:
        return 1
    emit(os.fsencode(candidates + "\n"))
    return 0
