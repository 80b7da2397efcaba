"""What a run measured."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Time:
    name: str
    role: str
    microseconds: float
    compile_ms: float


def quickest(times: list[Time]) -> Time | None:
    return min(times, key=lambda time: time.microseconds) if times else None


@dataclass
class Figure:
    name: str
    value: float
    unit: str
    relation: str = ""
    bound: float = 0
    target: int = 0

    @property
    def holds(self) -> bool:
        return self.value <= self.bound if self.relation == "<=" else self.value >= self.bound


@dataclass
class Goal:
    rival: str
    factor: float
    target: int


@dataclass
class Row:
    name: str
    chain: str
    input: str
    pixels: int
    twice_best: bool
    times: list[Time]
    goals: list[Goal]
    cpu: str = ""

    def fastest(self, *roles: str) -> Time | None:
        return quickest([time for time in self.times if time.role in roles])

    def named(self, start: str) -> Time | None:
        if start == "best library":
            return self.fastest("library")
        return quickest([time for time in self.times if time.name.startswith(start)])

    def speedup(self, rival: Time | None) -> float | None:
        """Over the slower of the element and the library, since a claim covers both."""
        ours = [time.microseconds for time in self.times if time.role == "jitcv"]
        return rival.microseconds / max(ours) if rival and ours else None

    def over_floor(self) -> float | None:
        speedup = self.speedup(self.fastest("floor"))
        return 1 / speedup if speedup else None


@dataclass
class Section:
    rows: list[Row] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, record: dict[str, Any], cpu: str) -> None:
        def fields(part: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in part.items() if key != "kind"}

        if record["kind"] == "figure":
            self.figures.append(Figure(**fields(record)))
        elif record["kind"] == "failure":
            self.failures.append(f"{record['name']}: {record['reason']} {cpu}".strip())
        else:
            record["times"] = [Time(**fields(time)) for time in record["times"]]
            record["goals"] = [Goal(**fields(goal)) for goal in record["goals"]]
            self.rows.append(Row(**fields(record), cpu=cpu))


Run = dict[str, Section]
