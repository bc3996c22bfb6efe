import errno
import os

import pytest

from koikoi import InputError
from koikoi.engine.files import lock, replacing, write_text
from koikoi.engine.machine import jit

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, permissions and flock")


def fill_the_disk(path):
    with replacing(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    write_text(path := tmp_path / "report.html", "old")
    with pytest.raises(InputError, match=r"cannot write .*report\.html: No space left"):
        fill_the_disk(path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_link_and_permissions_are_kept(tmp_path):
    write_text(path := tmp_path / "new folder" / "file", "old")
    path.chmod(0o640)
    (link := tmp_path / "link").symlink_to(path)
    write_text(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "text")
        assert reader.read() == "text"


def refusing(code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    return flock


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_lock_holds_without_flock(tmp_path, monkeypatch, code):
    (path := tmp_path / "run.lock").touch()  # as a system with flock leaves it
    monkeypatch.setattr("fcntl.flock", refusing(code))
    with lock(path, "the run", 0), pytest.raises(InputError, match=r"another process holds the run.*delete .*run\.pid"):
        lock(path, "the run", 0)
    lock(path, "the run", 0).close()


def test_kernels_compile_without_flock(tmp_path, monkeypatch):
    monkeypatch.setattr("fcntl.flock", refusing(errno.ENOLCK))
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    assert jit.entry(lambda number: number + 1)(1) == 2
