import tempfile
from pathlib import Path

from mindmerge_core.runtime.scratch import scratch_folder


def test_a_killed_servers_files_are_removed_and_a_running_ones_are_not(tmp_path):
    (tmp_path / "killed").mkdir()
    (tmp_path / "killed" / "rows.csv").write_text("68,1")
    (tmp_path / "killed.lock").touch()
    usual = tempfile.gettempdir()

    with scratch_folder(tmp_path):
        running = Path(tempfile.mkdtemp())
        with scratch_folder(tmp_path):
            assert tmp_path in running.parents
            assert running.exists()
            assert not (tmp_path / "killed").exists()

    assert list(tmp_path.iterdir()) == []
    assert tempfile.gettempdir() == usual
