"""Time every command as a whole process, on tables of a few rows, of thousands, and of many."""

import argparse
import shlex
from contextlib import chdir
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import million_rows, prepare
from jobs import NGRAMKIT
from measure import run, seconds

COMMANDS = """
tokenize {}
count {} -n 1-3 --by label
count {} --all -n 2 -o all.csv
lm train {} -o model.ngk
lm score model.ngk {}
lm perplexity model.ngk {}
lm complete model.ngk the
lm generate model.ngk
lm prune model.ngk --threshold 1e-7 -o small.ngk
lm mix model.ngk small.ngk -o mixed.ngk
lm convert model.ngk model.arpa
lm compare {} --held-out {} -n 1-3
spell {}
keywords {}
sentiment {}
phrases {}
topics {}
classify train {} -o classifier.ngk
classify predict classifier.ngk {}
classify evaluate {}
match {} {}
group {}
analyze {} -o report.html
""".strip().splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[60, 3000, 30_000])
    sizes, table = parser.parse_args().rows, million_rows(prepare("dictionary"))
    times: dict[str, list[str]] = {command: [] for command in COMMANDS}
    with TemporaryDirectory() as folder, chdir(folder):
        for rows in [sizes[0], *sizes]:  # The first round compiles.
            with table.open("rb") as file:
                Path("rows.csv").write_bytes(b"".join(islice(file, rows + 1)))
            for command, own in times.items():
                words = shlex.split(command.replace("{}", "rows.csv"))
                own.append(f"{seconds(partial(run, NGRAMKIT, *words)):.2g}")
    print(f"| Command | {' | '.join(f'{rows:,} rows' for rows in sizes)} |")
    print("|---" * (len(sizes) + 1) + "|")
    for command, own in times.items():
        print(f"| `{command.replace(' {}', '')}` | {' | '.join(own[1:])} |")


if __name__ == "__main__":
    main()
