import json

from tests.released import surface


def assert_accepts(found, released, where):
    """Every call that `released` took is taken by `found`, and means the same."""
    by_position = [each for each in released if each[1].startswith("POSITIONAL")]
    assert found[: len(by_position)] == by_position, where
    assert [each for each in released if each not in found] == [], where
    assert [name for name, *rest in found if [name, *rest] not in released and rest[1] is None] == [], where


def test_the_public_names_keep_their_signatures(expected):
    names = surface.public_names()
    for name, released in json.loads(expected("names.json")).items():
        found = names[name]
        assert found.get("value") == released.get("value"), name
        assert_accepts(found.get("parameters", []), released.get("parameters", []), name)
        for member, parameters in released.get("members", {}).items():
            assert member in found["members"], f"{name}.{member} is gone"
            assert (found["members"][member] is None) == (parameters is None), f"{name}.{member}"
            assert_accepts(found["members"][member] or [], parameters or [], f"{name}.{member}")


def test_the_commands_keep_their_flags(expected):
    for command, flags in json.loads(expected("flags.json")).items():
        assert set(flags) <= set(surface.flags(command)), command


def test_the_built_ins_keep_their_parameters(koikoi, expected):
    listed = {each["name"]: each["parameters"] for each in json.loads(koikoi("list", "--json"))["strategies"]}
    for name, parameters in json.loads(expected("parameters.json")).items():
        assert set(parameters) <= {each["name"] for each in listed[name]}, name
