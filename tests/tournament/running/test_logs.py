from pathlib import Path

from koikoi import run_tournament
from koikoi.tournament.hosting import output
from koikoi.tournament.running import logs
from tests.tournament.running.support import bot, program


def test_what_a_bot_prints_goes_to_a_bounded_log_and_nowhere_else(start_method, capfd):
    standings = run_tournament(["greedy", bot("Noisy")], matches=6, months=1, workers=1)
    log = (standings.run / "run.log").read_text()
    for expected in (f"started by {start_method}", "bot: to stdout \\x1b[31m", "to descriptor 2", "to a logger"):
        assert expected in log
    assert "the rest is dropped" in log
    assert len(log) < 3 * output.MAX_PRINTED_BYTES
    assert not standings.forfeits
    assert capfd.readouterr() == ("", "")


def test_a_program_that_floods_its_standard_error_does_not_block():
    assert not run_tournament(["greedy", program("flood")], matches=2, months=2, workers=1).forfeits


def test_the_log_file_is_bounded(monkeypatch):
    monkeypatch.setattr(logs, "MAX_LOG_BYTES", 1000)
    log = logs.RunLog()
    log.open(Path())
    for number in range(500):
        log.write(f"line {number}")
    log.close()
    assert sum(path.stat().st_size for path in Path().glob("run.log*")) <= 2000
    assert Path("run.log").read_text().endswith("line 499\n")


def test_a_log_that_cannot_be_written_does_not_stop_the_run(capfd):
    Path("run/run.log").mkdir(parents=True)
    assert run_tournament(["greedy", "random"], matches=2, out="run").complete
    assert capfd.readouterr().err == ""
