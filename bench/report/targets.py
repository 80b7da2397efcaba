"""Judges a run by the seven targets, and by the goals of single rows."""

import statistics

from .results import Figure, Row, Run

TARGETS = {
    1: "Each main workload is 2x the fastest peer or within 1.15x of its floor, and `decoded` is "
       "3x videobalance",
    2: "The geometric mean is 4x the best library and 2x Halide",
    3: "Ten tone steps compile in 10 ms, and each workload in 20 ms; a cache "
       "hit or a parameter change takes under 50 µs",
    4: "The element adds under 3 µs to `identity`, and allocates nothing",
    5: "Two threads give 1.7x on compute-bound 4K work, and are never slower than one",
    6: "No format, odd width, `on=` or parameter is 2x slower for each byte than its sibling; with "
       "AVX2 alone each workload beats the best library",
    7: "Scratch is rows and not frames: ten stages at 8K take a few MB more than one",
}
SCALING_SLACK = 1.25


def judge_row(row: Row, target: int = 0) -> list[Figure]:
    """`target` is the one that the rule of twice the fastest peer counts towards."""
    checks = []
    speedup, over_floor = row.speedup(row.fastest("library", "halide")), row.over_floor()
    if row.twice_best and speedup and over_floor:
        twice = Figure(f"{row.name} over the fastest peer", speedup, "x", ">=", 2, target)
        floor = Figure(f"{row.name} of its floor", over_floor, "x", "<=", 1.15, target)
        checks.append(floor if floor.holds else twice)
    for goal in row.goals:
        if speedup := row.speedup(row.named(goal.rival)):
            checks.append(Figure(f"{row.name} over {goal.rival}", speedup, "x", ">=", goal.factor,
                                 goal.target))
    return checks


def mean_speedup(rows: list[Row], role: str) -> float | None:
    speedups = [speedup for row in rows if (speedup := row.speedup(row.fastest(role)))]
    return statistics.geometric_mean(speedups) if speedups else None


def judge_main(rows: list[Row]) -> list[Figure]:
    checks = []
    for role, rival, factor in ("library", "the best library", 4), ("halide", "Halide", 2):
        if len(rows) > 1 and (mean := mean_speedup(rows, role)):
            checks.append(Figure(f"geometric mean over {rival}", mean, "x", ">=", factor, 2))
    return checks


def judge_scaling(rows: list[Row]) -> list[Figure]:
    costs: dict[str, list[float]] = {}
    for row in rows:
        if time := row.named("library"):
            costs.setdefault(row.name, []).append(time.microseconds / row.pixels)
    return [Figure(f"{name}: time for a pixel at ten times 1080p, over that at 1080p",
                   cost[-1] / cost[0], "x", "<=", SCALING_SLACK) for name, cost in costs.items()]


def judge_section(name: str, rows: list[Row]) -> list[Figure]:
    """The figures that come from several rows together."""
    if name == "main":
        return judge_main(rows)
    return judge_scaling(rows) if name == "scaling" else []


def judge(run: Run) -> list[Figure]:
    checks = []
    for name, section in run.items():
        for row in section.rows:
            for check in judge_row(row, 1 if name == "main" else 0):
                check.name += " (AVX2)" if name == "avx2" else ""
                checks.append(check)
            if name == "main" and (ours := row.named("library")):
                checks.append(Figure(f"{row.name} compile", ours.compile_ms, "ms", "<=", 20, 3))
        checks += judge_section(name, section.rows)
        checks += [figure for figure in section.figures if figure.relation]
    return checks
