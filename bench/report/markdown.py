"""Tables that read as well in a terminal as on a page."""

import statistics

from .results import Figure, Row, Run, Section, Time
from .targets import TARGETS, judge, judge_row, judge_section, mean_speedup

WORST_ROWS = 15
HEADLINES = ["decoded", "levels", "edges", "detector"]


def table(head: list[str], body: list[list[str]]) -> str:
    """Leaves out the columns that are empty."""
    if not body:
        return ""
    columns = [column for column in zip(head, *body) if any(column[1:])]
    widths = [max(3, *map(len, column)) for column in columns]
    lines = [[cell.ljust(width) for cell, width in zip(line, widths)] for line in zip(*columns)]
    lines.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def ratio(value: float | None) -> str:
    return f"{value:.2f}x" if value else ""


def micros(time: Time | None, named: bool = False) -> str:
    return number(time.microseconds) + (f" {time.name}" if named else "") if time else ""


def amount(value: float, unit: str) -> str:
    return number(value) + ("x" if unit == "x" else " " + unit.replace("us", "µs"))


def verdict(checks: list[Figure]) -> str:
    if not checks:
        return ""
    return "pass" if all(check.holds for check in checks) else "**miss**"


def rows_table(rows: list[Row], with_chain: bool = False) -> str:
    def goals(row: Row) -> str:
        return ", ".join(f"{ratio(row.speedup(row.named(goal.rival)))} {goal.rival} "
                         f"(goal {goal.factor:g}x)" for goal in row.goals
                         if goal.factor > 1 and row.named(goal.rival))

    head = ["Workload", "Input", "CPU", "Element", "Library", "Best library", "Halide", "Floor",
            "Over best peer", "Of floor", "Also", "Verdict"]
    return table(head, [[
        f"`{row.chain}`" if with_chain else row.name, row.input, row.cpu if with_chain else "",
        micros(row.named("element")), micros(row.named("library")),
        micros(row.fastest("library"), named=True), micros(row.fastest("halide")),
        micros(row.fastest("floor")), ratio(row.speedup(row.fastest("library", "halide"))),
        ratio(row.over_floor()), goals(row), verdict(judge_row(row))] for row in rows])


def peers_table(rows: list[Row]) -> str:
    def peers(row: Row) -> str:
        return ", ".join(micros(time, named=True) + (" (another job)" * (time.role == "yardstick"))
                         for time in row.times if time.role in ("library", "yardstick"))

    def compile_ms(time: Time | None) -> str:
        return number(time.compile_ms) if time else ""

    return table(["Workload", "Chain", "Compile, ms", "Halide's", "Every library"],
                 [[row.name, f"`{row.chain}`", compile_ms(row.named("library")),
                   compile_ms(row.fastest("halide")), peers(row)] for row in rows])


def figures_table(figures: list[Figure]) -> str:
    words = {"<=": "at most ", ">=": "at least "}
    return table(["Figure", "Measured", "Goal", "Verdict"], [
        [figure.name, amount(figure.value, figure.unit),
         *([words[figure.relation] + amount(figure.bound, figure.unit), verdict([figure])]
           if figure.relation else ["", ""])]
        for figure in figures])


def pipelines_table(figures: list[Figure]) -> str:
    cells: dict[str, list[str]] = {}
    for figure in figures:
        cells.setdefault(figure.name, [figure.name]).append(number(figure.value))
    return table(["Pipeline", *dict.fromkeys(figure.unit for figure in figures)],
                 list(cells.values()))


def sweep_tables(rows: list[Row]) -> list[str]:
    def over_peer(row: Row) -> float:
        return row.speedup(row.fastest("library")) or float("inf")

    summary = []
    for cpu in dict.fromkeys(row.cpu for row in rows):
        level = [row for row in rows if row.cpu == cpu]
        with_peer = [row for row in level if row.fastest("library")]
        summary.append([cpu, str(len(level)),
                        ratio(statistics.median(row.over_floor() or 0 for row in level)),
                        ratio(mean_speedup(level, "library")),
                        f"{sum(over_peer(row) < 1 for row in with_peer)} of {len(with_peer)}"])
    # A 64x64 frame's floor is a few dozen nanoseconds, so any call at all is far from it.
    large = [row for row in rows if row.pixels > 64 * 64]
    far_from_floor = sorted(large, key=lambda row: -(row.over_floor() or 0))
    behind_peer = sorted((row for row in rows if row.fastest("library")), key=over_peer)
    return [table(["CPU", "Rows", "Median of floor", "Mean over OpenCV", "Slower than OpenCV"],
                  summary),
            "Furthest from the floor, above 64x64:\n", rows_table(far_from_floor[:WORST_ROWS], True),
            "Least ahead of OpenCV:\n", rows_table(behind_peer[:WORST_ROWS], True)]


def section_text(name: str, section: Section, every_row: bool = False) -> str:
    if name == "pipelines":
        parts = [pipelines_table(section.figures)]
    elif name == "sweep" and not every_row:
        parts = sweep_tables(section.rows)
    else:
        parts = [rows_table(section.rows, name in ("sweep", "custom")),
                 peers_table(section.rows) if name in ("main", "expressions", "statistics") else "",
                 figures_table(judge_section(name, section.rows) + section.figures)]
    parts += [f"**Failed:** {failure}\n" for failure in section.failures]
    return "\n".join(part for part in parts if part)


def targets_table(run: Run) -> str:
    checks = judge(run)
    body = []
    for target, text in TARGETS.items():
        own = [check for check in checks if check.target == target]
        misses = [f"{check.name}: {amount(check.value, check.unit)}" for check in own
                  if not check.holds]
        if own:
            body.append([f"{target}. {text}", verdict(own),
                         f"{len(own) - len(misses)} of {len(own)}", "; ".join(misses)])
    return table(["Target", "Verdict", "Checks met", "Misses"], body)


def targets_lines(run: Run) -> str:
    """The same for a terminal, where that table is too wide."""
    checks = judge(run)
    lines = []
    for target in [*TARGETS, 0]:
        own = [check for check in checks if check.target == target]
        if own:
            lines.append(f"{f'Target {target}' if target else 'Other goals'}: {verdict(own)}, "
                         f"{sum(check.holds for check in own)} of {len(own)}")
            lines += [f"    {check.name}: {amount(check.value, check.unit)}, not {check.relation} "
                      f"{number(check.bound)}" for check in own if not check.holds]
    return "\n".join(lines)


def headline_text(rows: list[Row], processor: str) -> str:
    body = [[f"`{row.chain}`", row.input, micros(row.named("element")),
             micros(row.fastest("library"), named=True), micros(row.fastest("halide"))]
            for name in HEADLINES for row in rows if row.name == name]
    return (f"Microseconds a frame on one core of {processor}:\n\n"
            + table(["Chain", "Input", "jitcv", "Best library", "Halide"], body)
            + f"\nOver all {len(rows)} workloads, the geometric mean is "
            f"{ratio(mean_speedup(rows, 'library'))} the speed of the best library and "
            f"{ratio(mean_speedup(rows, 'halide'))} that of Halide.\n")
