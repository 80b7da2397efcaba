import argparse
import random
import sys
import time

from . import markdown
from .measure import COMPARISONS, SECTIONS, measure
from .pages import write_pages
from .results import Run, Section


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run.sh", epilog="Sections: " + ", ".join(SECTIONS),
        description="Times jitcv beside its peers. It fails if an output is wrong, but not if a "
                    "target is missed.")
    add = parser.add_argument
    add("filters", nargs="*", metavar="FILTER", help="SECTION, SECTION/ROWS or ROWS, where ROWS is "
        "a glob; the default is every section")
    add("--only", default="*", metavar="GLOB", help="time these contenders alone, such as library")
    add("--effort", type=float, default=1, help="multiplies the time spent on each row")
    add("--seed", type=int, default=random.randrange(1, 10**6), help="repeats a run's random draws")
    add("--full", action="store_true", help="sweep at every size, with constants and parameters")
    add("--custom", nargs="+", metavar="WORD",
        help="time any chain: CHAIN FORMAT WIDTH HEIGHT, and CHANNELS for a type such as float32")
    add("--write-docs", action="store_true",
        help="rewrite the figures and chart in the README and docs/benchmarks.md")
    add("--program", help=argparse.SUPPRESS)
    add("--clip", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write_docs and (options.filters or options.custom or options.only != "*"):
        parser.error("--write-docs needs a whole run")
    if options.custom and len(options.custom) not in (4, 5):
        parser.error("--custom takes a chain, a format, a width and a height")
    return options


def select(filters: list[str]) -> list[tuple[str, str]]:
    """Pairs of a section and a glob for its rows."""
    chosen = []
    for text in filters or SECTIONS:
        name, _, rows = text.partition("/")
        chosen += [(name, rows or "*")] if name in SECTIONS else [(s, text) for s in COMPARISONS]
    return chosen


def main() -> int:
    options = parse_options()
    run: Run = {}
    print(f"Seed {options.seed}. Times are medians in microseconds.\n")
    for name, rows in [("custom", "*")] if options.custom else select(options.filters):
        start = time.monotonic()
        section = measure(name, rows, options)
        if section == Section():
            continue
        print(f"## {name} ({time.monotonic() - start:.0f} s)\n")
        print(markdown.section_text(name, section, every_row=rows != "*"), flush=True)
        merged = run.setdefault(name, Section())
        merged.rows += section.rows
        merged.figures += section.figures
        merged.failures += section.failures
    if not run:
        sys.exit("No row matches.")
    print(markdown.targets_lines(run))
    if failures := sum(len(section.failures) for section in run.values()):
        sys.exit(f"{failures} rows failed" + (", so no page was written" * options.write_docs))
    if options.write_docs:
        write_pages(run, options.program, options.seed)
    return 0


if __name__ == "__main__":
    sys.exit(main())
