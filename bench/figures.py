"""Prints a measured figure beside its target, and remembers the misses."""
import resource
from typing import Callable

missed: list[str] = []


def show(name: str, value: float, unit: str, remark: str = "") -> None:
    number = f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    print(f"{name:<58}{number:>12} {unit:<12} {remark}".rstrip(), flush=True)


def _judge(name: str, value: float, unit: str, target: str, is_met: bool) -> None:
    show(name, value, unit, f"{target}: {'met' if is_met else 'MISSED'}")
    if not is_met:
        missed.append(name)


def at_most(name: str, value: float, limit: float, unit: str) -> None:
    _judge(name, value, unit, f"at most {limit:,g}", value <= limit)


def at_least(name: str, value: float, limit: float, unit: str) -> None:
    _judge(name, value, unit, f"at least {limit:,g}", value >= limit)


def skipped(name: str, reason: str) -> None:
    print(f"{name:<58}skipped: {reason}", flush=True)


def child_cpu_seconds(action: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time that the programs started by `action` take."""
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def once() -> float:
        before = used()
        action()
        return used() - before

    return min(once() for _ in range(repeats))
