from collections.abc import Callable, Mapping
from statistics import median
from time import perf_counter


def median_seconds(
    contenders: Mapping[str, Callable[[], object]], rounds: int, clock: Callable[[], float] = perf_counter
) -> dict[str, float]:
    """Time after one warm-up. The contenders take turns, so a busy machine slows them alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            started = clock()
            run()
            times[name].append(clock() - started)
    return {name: median(seconds[1:]) for name, seconds in times.items()}
