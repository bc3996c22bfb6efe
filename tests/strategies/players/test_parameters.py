from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal, Optional

import pytest

from koikoi import InputError
from koikoi.strategies.players.parameters import convert_parameters

HERE = Path("/base")


class Mood(Enum):
    CALM = 1


class Typed:
    def __init__(
        self,
        count: int = 0,
        rate: float = 1,
        *,
        on: bool = False,
        label: str = "",
        weights: Path | None = None,
        style: Literal["Safe", "bold", 3] = "bold",
        limit: "Optional[int]" = 5,  # noqa: UP045
        mood: Mood = Mood.CALM,
        noted: Annotated[int, "a note"] = 0,
        unresolved: "Missing" = 0.5,  # noqa: F821
        bare=2,
        bare_path=Path("x"),
        anything=None,
        several: tuple[int, ...] = (),
    ):
        pass


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("count", "-1_000", -1000),
        ("rate", "2", 2.0),
        ("on", "True", True),
        ("on", "0", False),
        ("label", "none", "none"),
        ("weights", "w.npz", HERE / "w.npz"),
        ("weights", "None", None),
        ("style", "safe", "Safe"),
        ("style", "3", 3),
        ("limit", "none", None),
        ("limit", "7", 7),
        ("mood", "CALM", Mood.CALM),
        ("noted", "4", 4),
        ("unresolved", "1", 1.0),
        ("bare", "3", 3),
        ("Bare-Path", "y", HERE / "y"),
        ("anything", "0.5", 0.5),
        ("anything", "word", "word"),
    ],
)
def test_values(key, text, value):
    (converted,) = convert_parameters(Typed, [(key, text)], HERE).values()
    assert (converted, type(converted)) == (value, type(value))


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("count", "1.5", "count must be a whole number, not '1.5'"),
        ("count", "none", "whole number"),
        ("rate", "nan", "must be a number"),
        ("on", "maybe", "true or false"),
        ("style", "wild", "Safe or bold or 3"),
        ("weights", "", "a path"),
        ("bare", "x", "whole number"),
        ("several", "1", "cannot be typed in"),
        ("cuont", "1", "did you mean 'count'"),
    ],
)
def test_bad_values(key, text, message):
    with pytest.raises(InputError, match=message):
        convert_parameters(Typed, [(key, text)], HERE)


def test_a_dataclass():
    @dataclass
    class Data:
        depth: "int"
        memory: list = field(default_factory=list)

    assert Data(**convert_parameters(Data, [("depth", "2")], HERE)) == Data(2)
    with pytest.raises(InputError, match="add :depth=VALUE"):
        convert_parameters(Data, [], HERE)


def test_kwargs_lead_to_the_base_class():
    class Child(Typed):
        def __init__(self, extra=1, **others):
            super().__init__(**others)

    assert convert_parameters(Child, [("extra", "2"), ("count", "3")], HERE) == {"extra": 2, "count": 3}
