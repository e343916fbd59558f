from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter


def median_seconds(contenders: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Wall time after one warm-up. The contenders take turns, so a busy machine slows them alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            started = perf_counter()
            run()
            times[name].append(perf_counter() - started)
    return {name: median(seconds[1:]) for name, seconds in times.items()}
