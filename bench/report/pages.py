"""Rewrites the figures in the manual. Each lies between <!-- bench:NAME --> and <!-- end -->."""

import os
import platform
import re
import subprocess
from pathlib import Path

from . import chart, markdown
from .results import Run

ROOT = Path(__file__).resolve().parents[2]


def describe_processor() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = fields.get("flags", "").split()
    vectors = "AVX-512" if "avx512f" in flags else "AVX2" if "avx2" in flags else platform.machine()
    return (f"an {fields.get('model name', 'unnamed CPU')} (family {fields.get('cpu family', '?')}, "
            f"model {fields.get('model', '?')}, {vectors})")


def describe_machine(program: str, seed: int) -> str:
    versions = subprocess.check_output([program, "--versions"], text=True).strip()
    return (f"Measured on {len(os.sched_getaffinity(0))} cores of {describe_processor()}, with "
            f"`--seed {seed}`.\nThe peers are {versions}.\n")


def rewrite(path: Path, blocks: dict[str, str]) -> None:
    pattern = re.compile(r"(<!-- bench:(\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    path.write_text(pattern.sub(
        lambda found: found[1] + blocks[found[2]] + found[3] if found[2] in blocks else found[0],
        path.read_text()))


def write_pages(run: Run, program: str, seed: int) -> None:
    blocks = {name: markdown.section_text(name, section) for name, section in run.items()}
    blocks["machine"] = describe_machine(program, seed)
    blocks["targets"] = markdown.targets_table(run)
    blocks["headline"] = markdown.headline_text(run["main"].rows, describe_processor())
    for page in "README.md", "docs/benchmarks.md":
        rewrite(ROOT / page, blocks)
    (ROOT / "docs/benchmarks.svg").write_text(chart.draw(run["main"].rows))
