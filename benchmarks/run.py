"""Run each job beside its peer and print the ratios as Markdown. `make bench` sets it up."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import FOLDER, OTHER_LANGUAGES, SOURCES, prepare
from feature_jobs import JOBS as FEATURE_JOBS
from jobs import JOBS as ENGINE_JOBS
from jobs import Bench
from large_jobs import JOBS as LARGE_JOBS
from model_jobs import JOBS as MODEL_JOBS
from phrase_jobs import JOBS as PHRASE_JOBS
from report_jobs import JOBS as REPORT_JOBS

JOBS = ENGINE_JOBS | MODEL_JOBS | FEATURE_JOBS | PHRASE_JOBS | REPORT_JOBS | LARGE_JOBS
CORPORA = [*SOURCES, *OTHER_LANGUAGES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    chosen = parser.parse_args()
    for corpus in map(prepare, chosen.corpora):
        print(f"\n### {corpus.name}\n\n| Job | ngramkit | Peer | Ratio (range) | Target |")
        print("|---|---|---|---|---|")
        with TemporaryDirectory(dir=FOLDER) as folder:
            bench = Bench(corpus, Path(folder))
            jobs = [job for job in chosen.jobs if corpus.name in SOURCES or job == "vectorize"]
            for row in (row for job in jobs for row in JOBS[job](bench)):
                target = row.target if row.met else f"{row.target}: **missed**"
                print(
                    f"| {row.job} | {row.ours} | {row.peer} | {row.result} | {target} |", flush=True
                )


if __name__ == "__main__":
    main()
