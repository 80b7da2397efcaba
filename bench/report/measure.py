"""Runs each section in a process of its own, in the environment that it needs."""

import argparse
import json
import os
import platform
import subprocess

from .pipelines import measure_pipelines
from .results import Section

# Those that a bare row name is looked for in.
COMPARISONS = ["main", "expressions", "geometry", "statistics", "neighbourhood"]
SECTIONS = COMPARISONS + ["avx2", "cold", "scaling", "latency", "memory", "threads", "affinity",
                          "cliffs", "pipelines", "sweep"]


def cpu_levels(section: str) -> list[str]:
    """The values of JITCV_CPU to run a section with, where "" leaves it alone."""
    if platform.machine() != "x86_64":
        return [] if section == "avx2" else [""]
    if section == "sweep" and "JITCV_CPU" not in os.environ:
        return ["native", "x86-64-v3", "x86-64-v2"]
    return ["x86-64-v3"] if section == "avx2" else [""]


def measure(name: str, rows: str, options: argparse.Namespace) -> Section:
    if name == "pipelines":
        return measure_pipelines(rows, options.clip)
    command = [options.program, name, rows, options.only, str(options.effort), str(options.seed),
               str(int(options.full)), *(options.custom or [])]
    if name == "affinity":
        command = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *command]
    section = Section()
    for cpu in cpu_levels(name):
        environment = dict(os.environ)
        if cpu:
            environment["JITCV_CPU"] = cpu
        if name == "latency":
            environment["G_SLICE"] = "always-malloc"  # so that GLib's allocations are counted
        child = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
        for line in child.stdout.splitlines():
            section.add(json.loads(line), cpu)
        if child.returncode:
            last = section.rows[-1].name if section.rows else "the start"
            section.failures.append(f"{name} {cpu} ended with status {child.returncode} after {last}")
    return section
