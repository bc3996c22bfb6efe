import dataclasses
import json

import pytest

from koikoi.bench import results, suite, workloads
from koikoi.cli import main


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(suite, "SECONDS", 0)


def test_a_result_can_be_saved_and_compared(tmp_path, capsys, monkeypatch):
    (tmp_path / "rich.toml").write_text("[yaku]\ngoko = 500")
    assert main(["bench", "--json", "--workers", "3", "--rules", str(tmp_path / "rich.toml")]) == 0
    result = json.loads(capsys.readouterr().out)
    keys = "random_rounds", "ismcts_sims", "plugin_decisions", "grabber_matches", "copies_and_moves", "vector_steps"
    assert min(result[f"{key}_per_s"] for key in keys) > 0
    assert list(result["matches_per_s"]) == ["1", "2", "3"]

    older = {key: value for key, value in result.items() if key != "vector_steps_per_s"}
    (tmp_path / "saved.json").write_text(json.dumps(older | {"deals_per_s": 1234}), encoding="utf-16")
    monkeypatch.setattr(results, "measure", lambda *_: result)
    assert main(["bench", "--compare", str(tmp_path / "saved.json")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert result["processor"] in lines[0]
    assert "rich.toml: one game at a time, as the yaku can add up to more than 127" in lines[2]
    assert next(line for line in lines if line.startswith("deals")).split()[2] == "1,234"
    assert "×" not in next(line for line in lines if line.startswith("VectorEnv"))


@pytest.mark.parametrize("text", ["", "[]", '{"format": "koikoi bench", "version": 1}'])
def test_a_file_that_is_no_result_is_refused_before_any_timing(tmp_path, capsys, text):
    (tmp_path / "saved.json").write_text(text)
    assert main(["bench", "--compare", str(tmp_path / "saved.json")]) == 2
    assert capsys.readouterr().err.startswith("koikoi: ")


def test_a_fast_wrong_engine_fails(monkeypatch, capsys):
    played = workloads.random_rounds(workloads._BATCH, seed=1)
    monkeypatch.setattr(workloads, "random_rounds", lambda *_, seed: dataclasses.replace(played, lead=played.lead // 2))
    assert main(["bench"]) == 1
    assert "mean points came out wrong" in capsys.readouterr().err
