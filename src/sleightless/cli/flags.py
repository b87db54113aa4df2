"""The arguments that commands share. Numbers arrive as text and are read by `values`."""

from typing import Annotated, Any, TypeAlias

from cyclopts import Parameter


def flag(metavar: str, about: str, **more: Any) -> Parameter:
    return Parameter(metavar=metavar, help=about, **more)


Target: TypeAlias = Annotated[
    str, Parameter(name="PROCEDURE", help="A catalogue name, FILE.py, or FILE.py:FUNCTION.")
]
Settings: TypeAlias = Annotated[
    list[str] | None,
    flag("NAME=VALUE", "Set a parameter, such as court=10. Repeat for more.", name="--set", json_list=False),
]
Seed: TypeAlias = Annotated[
    str | None, flag("N", "The same seed gives the same result. Default: one is picked and shown.")
]
MaxSteps: TypeAlias = Annotated[
    str | None, flag("N", "Loop turns after which a run is UNFINISHED. Default: 100,000.")
]
Shuffle: TypeAlias = Annotated[
    str | None, flag("KIND:N", "Real shuffles for each uniform one: riffle:3 or overhand:10.")
]
Json: TypeAlias = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
Plot: TypeAlias = Annotated[str | None, flag("FILE", "Also draw a chart: FILE.png, FILE.svg or FILE.pdf.")]
