"""The `ngramkit` command, and how its errors and remarks reach the user."""

import errno
import gc
import glob
import os
import signal
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import click

from ngramkit import __version__
from ngramkit.cli.analyzing import analyze
from ngramkit.cli.classifying import classify
from ngramkit.cli.counting import count, tokenize
from ngramkit.cli.describing import keywords, sentiment
from ngramkit.cli.lm import lm
from ngramkit.cli.lmplz import lmplz
from ngramkit.cli.matching import group, match
from ngramkit.cli.phrasing import phrases, topics
from ngramkit.cli.spelling import spell
from ngramkit.errors import DataWarning, InputError
from ngramkit.runtime.terminal import printable

_MISTAKE, _SIGNALLED, _BROKEN_PIPE = 2, 128, 141


@click.group(
    commands=[
        analyze,
        classify,
        count,
        group,
        keywords,
        lm,
        lmplz,
        match,
        phrases,
        sentiment,
        spell,
        tokenize,
        topics,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="ngramkit %(version)s")
def cli() -> None:
    """Count n-grams, model and classify text, find its phrases and topics, spell and match it.

    \b
      ngramkit analyze reviews.csv
      ngramkit count reviews.csv -n 1-3 --by label --plot top.png
      ngramkit classify evaluate reviews.csv
      ngramkit lm train corpus.txt -n 5 -o model.ngk
      ngramkit lm perplexity model.ngk held-out.txt
    """


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on our cores.
    for stop in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _terminate)
    if sys.stdout is None:  # It is closed, as by >&-.
        sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    gc.set_threshold(200_000)  # Importing Numba would set off collections that find nothing.
    status = run(expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)  # Do not wait for busy threads, nor for Numba to be taken apart.


def expanded(arguments: list[str]) -> list[str]:
    """Windows' shells leave patterns such as *.txt to the program."""
    matches = (sorted(glob.glob(one)) if "*" in one else [] for one in arguments)  # noqa: PTH207
    return [name for one, own in zip(arguments, matches, strict=True) for name in own or [one]]


def _terminate(number: int, _frame: object) -> NoReturn:
    raise KeyboardInterrupt(number)  # Unwinding removes partial files.


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = _remark
            with cli.make_context("ngramkit", arguments) as context:
                cli.invoke(context)
            sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return _MISTAKE
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "ngramkit"
        return _fail(f"{error.format_message()} See '{command} --help'.")
    except BrokenPipeError:
        return _BROKEN_PIPE
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        if os.name == "nt" and (error.errno, error.filename) == (errno.EINVAL, None):
            return _BROKEN_PIPE  # as Windows reports one
        return _fail(_explain(error))
    except MemoryError:
        return _fail("out of memory; use less text, or for count and lm train a smaller --memory")
    except KeyboardInterrupt as stop:
        with suppress(OSError):  # The terminal may be gone.
            _remark("interrupted")
        return _SIGNALLED + int(stop.args[0] if stop.args else signal.SIGINT)
    return 0


def _explain(error: OSError) -> str:
    remedies = {
        FileNotFoundError: "check the name",
        IsADirectoryError: "name a file, not a folder",
        PermissionError: "check who may read and write it",
    }
    place = f"{error.filename}: " if error.filename else ""
    remedy = f"; {remedies[type(error)]}" if type(error) in remedies else ""
    return f"{place}{error.strerror or error}{remedy}"


def _fail(message: str) -> int:
    _remark(f"error: {message}")
    return _MISTAKE


def _remark(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"ngramkit: {printable(str(message))}", err=True)
