"""`sleightless simulate`."""

from typing import Annotated

from . import status
from .files import CHART_KINDS, Destination
from .flags import Json, MaxSteps, Plot, Seed, Settings, Shuffle, Target, flag
from .values import read_counts


def command(
    target: Target,
    /,
    *,
    trials: Annotated[str, flag("N", "How many runs: 50M, 5e7 or 50,000,000. Default: 1M.")] = "1M",
    settings: Settings = None,
    seed: Seed = None,
    shuffle: Shuffle = None,
    plot: Plot = None,
    json: Json = False,
    threads: Annotated[str | None, flag("N", "How many cores to use. Default: all.")] = None,
    engine: Annotated[
        str | None, flag("NAME", "Force vector, scalar or python. Default: the fastest.")
    ] = None,
    max_steps: MaxSteps = None,
) -> int:
    options = read_counts(trials=trials, seed=seed, threads=threads, max_steps=max_steps)
    chart_file = None if plot is None else Destination("--plot", plot, CHART_KINDS)

    from ..engines.simulate import simulate
    from ..language.outcomes import FAILED, UNFINISHED
    from .progress import progress_bar
    from .running import loaded, report

    with loaded(target, settings, json, max_steps) as p, progress_bar(options["trials"]) as advance:
        progress = (lambda so_far: advance(so_far.trials, so_far.seconds)) if advance else None
        estimate = simulate(p, engine=engine, shuffle=shuffle, progress=progress, **options)
    try:
        report(estimate, json)
    finally:  # the chart is wanted even if nobody reads to the end of the text
        if chart_file:
            from ..views.charts import chart

            chart_file.write(chart(estimate, chart_file.kind))
    if estimate.stopped:
        return status.INTERRUPTED
    if FAILED in estimate.counts or not estimate.kept:
        return status.REFUTED
    return status.OUT_OF_BUDGET if list(estimate.counts) == [UNFINISHED] else status.OK
