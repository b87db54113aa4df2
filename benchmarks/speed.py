"""Sleightless beside plain Python and ordinary C, in one run. Use a quiet machine.

python benchmarks/speed.py [--seconds 1] [--rounds 3] [--only games|start|memory]
"""

import argparse
import math
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import plain

import sleightless as sl

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

import examples  # noqa: E402

GAMES = {"one_handed": "one-handed", "kruskal_walks": "kruskal", "kruskal_ten": "kruskal-ten"}  # and in C
COMMAND = [sys.executable, "-m", "sleightless"]
C, PYTHON = "ordinary C", "plain Python"


def build_baseline(folder):
    compiler = shutil.which(os.environ.get("CC", "cc"))
    if compiler is None:
        print("No C compiler was found, so ordinary C is left out.")
        return None
    program = Path(folder, "baseline")
    subprocess.run([compiler, "-O3", "-march=native", "-o", program, HERE / "baseline.c"], check=True)
    return program


# Each contender plays a number of games, and gives the seconds that took and the counts.


def in_python(game, trials):
    play, began = getattr(plain, game), time.perf_counter()
    counts = Counter(play() for _ in range(trials))
    return time.perf_counter() - began, counts


def in_c(program, game, trials):
    rate, _, histogram = subprocess.check_output(
        [program, GAMES[game], str(trials), "1"], text=True
    ).splitlines()
    scale = 100 if game == "kruskal_ten" else 1
    cells = (cell.split(":") for cell in histogram.split()[1:])
    return trials / float(rate.split()[1]), {int(outcome) / scale: int(count) for outcome, count in cells}


def in_sleightless(engine, threads, game, trials):
    estimate = sl.simulate(getattr(examples, game), trials=trials, seed=1, engine=engine, threads=threads)
    return estimate.seconds, estimate.counts


def mean_and_error(counts):
    runs = sum(counts.values())
    mean = sum(x * n for x, n in counts.items()) / runs
    return mean, math.sqrt(sum((x - mean) ** 2 * n for x, n in counts.items())) / runs


def race(game, contenders, seconds, rounds):
    """Each contender's best rate. They take turns, so that a busy moment does not fall on one alone."""
    trials = {}
    for name, play in contenders.items():
        n = 2000
        while (took := play(game, n)[0]) < seconds / 20:
            n *= 8
        trials[name] = max(round(n * seconds / took), 2000)
    best, means = dict.fromkeys(contenders, 0.0), {}
    for _ in range(rounds):
        for name, play in contenders.items():
            took, counts = play(game, trials[name])
            best[name], means[name] = max(best[name], trials[name] / took), mean_and_error(counts)
    known, doubt = means[C if C in means else PYTHON]
    for name, (mean, error) in means.items():
        if abs(mean - known) > 5 * math.hypot(error, doubt):
            sys.exit(f"{name} has a mean of {mean} for {game}, not {known}: it is not playing the same game")
    return best


def games(seconds, rounds):
    with tempfile.TemporaryDirectory() as folder:
        contenders = {PYTHON: in_python}
        if program := build_baseline(folder):
            contenders[C] = partial(in_c, program)
        for engine in "scalar", "vector":
            contenders[f"{engine}, 1 thread"] = partial(in_sleightless, engine, 1)
            contenders[f"{engine}, 2 threads"] = partial(in_sleightless, engine, 2)
        for game in GAMES:
            rates = race(game, contenders, seconds, rounds)
            print(f"\n{game:20}{'million/s':>10}{'x Python':>10}{'x C':>8}{'x 1 thread':>12}")
            for name, rate in rates.items():
                to_c = f"{rate / rates[C]:.2f}" if C in rates else ""
                alone = rates[name.replace("2 threads", "1 thread")]
                to_one = f"{rate / alone:.2f}" if "threads" in name else ""
                print(
                    f"  {name:18}{rate / 1e6:10.3f}{rate / rates[PYTHON]:10.1f}{to_c:>8}{to_one:>12}".rstrip()
                )


def start(rounds):
    print(f"\n{'Whole commands':52}{'best s':>8}{'worst s':>9}")
    with tempfile.TemporaryDirectory() as cache:
        # With byte code cached, as after any installation.
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        for line in "--help", "list", "play kruskal", "simulate one-handed --trials 1M":
            times = []
            for _ in range(1 + max(rounds, 5)):
                began = time.perf_counter()
                subprocess.run([*COMMAND, *line.split()], check=True, capture_output=True, env=settings)
                times.append(time.perf_counter() - began)
            print(f"  sleightless {line:38}{min(times[1:]):8.2f}{max(times[1:]):9.2f}")


def memory(seconds):
    if not hasattr(os, "wait4"):
        print("\nPeak memory is not measured on this system.")
        return
    print(f"\n{'simulate one-handed':22}{'peak MB':>10}")
    for trials in 10**5, 10**6, 10**7, round(2 * 10**8 * seconds):
        line = [*COMMAND, "simulate", "one-handed", "--engine", "vector", "--trials", str(trials)]
        # A child's peak starts at its parent's size, so a small process must be the one to start it.
        watcher = "import os, subprocess as s, sys; _, status, used = "
        watcher += "os.wait4(s.Popen(sys.argv[1:], stdout=s.DEVNULL).pid, 0); print(used.ru_maxrss); "
        watcher += "sys.exit(status > 0)"
        peak = int(subprocess.check_output([sys.executable, "-c", watcher, *line]))
        print(f"  {trials:>13,} trials{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:10.0f}")


def main():
    from llvmlite import binding

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=1, help="the length of each timed run")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each; the best counts")
    parser.add_argument("--only", choices=["games", "start", "memory"])
    options = parser.parse_args()
    machine = f"{binding.get_host_cpu_name()}, {os.cpu_count()} cores, {platform.system()}"
    print(f"Sleightless {sl.__version__}, Python {platform.python_version()}, {machine}")
    if options.only in (None, "games"):
        games(options.seconds, options.rounds)
    if options.only in (None, "start"):
        start(options.rounds)
    if options.only in (None, "memory"):
        memory(options.seconds)


if __name__ == "__main__":
    main()
