"""Timing, and the table's rows."""

import statistics
import subprocess
import sys
import time


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median(work, repeats=5):
    return statistics.median(timed(work)[0] for _ in range(repeats))


def command(*words):
    arguments = [sys.executable, "-m", "grmd_gui", *map(str, words)]
    return timed(lambda: subprocess.run(arguments, check=True, capture_output=True))[0]


def duration(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(work, measured, target="", met=None):
    verdict = "" if met is None else "yes" if met else "**no**"
    print(f"| {work} | {measured} | {target} | {verdict} |", flush=True)


def within(work, seconds, limit=None):
    row(
        work,
        duration(seconds),
        duration(limit) if limit else "",
        seconds <= limit if limit else None,
    )


def faster(work, ours, theirs, factor=None):
    measured = f"{theirs / ours:.1f}× ({duration(ours)} against {duration(theirs)})"
    row(work, measured, f"{factor}×" if factor else "", factor and theirs / ours >= factor)
