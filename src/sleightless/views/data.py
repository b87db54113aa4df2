"""Results as JSON. The shapes are described in docs/cli.md."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Callable, Mapping
from typing import Any, Final

from ..language.cards import Card
from ..language.outcomes import Ending
from ..language.piles import Pile
from ..results.estimate import Estimate
from ..results.intervals import Interval, share
from ..results.run import Decision, Run, Step
from . import words


def json_of(result: object) -> str:
    return dumps(_SHAPES[type(result)](result))


def dumps(data: object) -> str:
    """Strict JSON in ASCII, which any console and any parser takes."""
    return json.dumps(data, indent=2, allow_nan=False)


def value_data(value: Any) -> Any:
    """An outcome or a parameter. What JSON has no type for is an object whose key says what it is."""
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if isinstance(value, int) and value.bit_length() > 2000:  # parsers refuse numbers of thousands of digits
        return {"hex": hex(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Ending):
        return {"ending": value.name}
    if isinstance(value, Card):
        return {"card": str(value)} | ({"face_up": True} if value.face_up else {})
    if isinstance(value, Pile):
        up = [position for position, card in enumerate(value, 1) if card.face_up]
        return {"pile": str(value)} | ({"face_up": up} if up else {})
    if hasattr(value, "_fields") and isinstance(value, tuple):
        return {"fields": values_data(value._asdict())}  # type: ignore[attr-defined]
    if isinstance(value, tuple | list):
        return [value_data(item) for item in value]
    return {"python": getattr(value, "__name__", None) or repr(value)}


def values_data(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value_data(value) for name, value in values.items()}


def _figure(number: float) -> Any:
    return None if isinstance(number, float) and not math.isfinite(number) else value_data(number)


def _interval(interval: Interval) -> dict[str, Any]:
    return {"value": _figure(interval.value), "low": _figure(interval.low), "high": _figure(interval.high)}


def _estimate(estimate: Estimate) -> dict[str, Any]:
    def outcome_data(outcome: object, count: int) -> dict[str, Any]:
        chance = share(count, estimate.kept)
        return {
            "outcome": value_data(outcome),
            "label": words.label(outcome),
            "count": count,
            "probability": _interval(chance),
            "one_in": chance.one_in.value,
        }

    facts = (
        "trials",
        "kept",
        "seed",
        "stream",
        "engine",
        "max_steps",
        "shuffle",
        "seconds",
        "stopped",
        "chooses",
        "numbers",
    )
    return {
        "kind": "estimate",
        "procedure": estimate.name,
        "rules": estimate.rules,
        "parameters": values_data(estimate.parameters),
        **{fact: getattr(estimate, fact) for fact in facts},
        "mean": _interval(estimate.mean) if estimate.numbers else None,
        "median": _interval(estimate.median) if estimate.numbers else None,
        "spread": _figure(estimate.spread) if estimate.numbers else None,
        "outcomes": [outcome_data(*item) for item in estimate.counts.items()],
    }


def _decision(decision: Decision) -> dict[str, Any]:
    return {
        "kind": decision.kind,
        "answer": decision.answer,
        "prompt": decision.prompt,
        "shown": decision.shown,
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        "move": step.move,
        "file": step.file,
        "line": step.line,
        "source": step.source,
        "piles": values_data(step.piles),
        "changed": step.changed,
        "read": [{"card": str(r.card), "pile": r.pile, "position": r.position} for r in step.read],
        "narration": step.narration,
        "decisions": len(step.decisions),
    }


def _run(run: Run) -> dict[str, Any]:
    return {
        "kind": "run",
        "procedure": run.procedure,
        "parameters": values_data(run.parameters),
        "seed": run.seed,
        "outcome": value_data(run.outcome),
        "failed_claim": run.failed_claim and dataclasses.asdict(run.failed_claim),
        "decisions": [_decision(decision) for decision in run.decisions],
        "steps": [_step(step) for step in run.steps],
        "omitted": run.omitted,
    }


_SHAPES: Final[dict[type, Callable[[Any], dict[str, Any]]]] = {
    Estimate: _estimate,
    Run: _run,
}
