from tests.tournament.running.conftest import _no_report, _scratch_folder, start_method  # noqa: F401
