"""Users' files are written whole, and stay what they were: links, private files, logs."""

import errno
import fcntl
import os
import subprocess
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import PROGRAM
from knight_tours import disk


def test_a_link_is_followed_and_the_files_permissions_are_kept(tmp_path):
    target, link = tmp_path / "private.txt", tmp_path / "link.txt"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with disk.replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and target.read_text() == "new" and target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_is_added_to(tmp_path, name):
    (log := tmp_path / "log").write_text("earlier\n")
    with open(log, "a") as file:
        command = [*PROGRAM, "bfile", "A165134", "--terms", "1", "--out", name]
        subprocess.run(command, stdout=file, cwd=tmp_path, check=True)
    assert log.read_text().startswith("earlier\n# A165134") and log.read_text().endswith("\n1 1\n")


def test_a_disk_without_locks_is_locked_by_a_file(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    (tmp_path / ".lock").touch()
    monkeypatch.setattr(fcntl, "flock", unsupported)
    monkeypatch.setattr(disk, "_LOCK_SECONDS", 0.1)
    assert kt.count("5x5", results=tmp_path) == 1728 and len(kt.load(tmp_path)) == 1
    with disk.locked(tmp_path), pytest.raises(kt.BadInput, match="another run holds"):
        kt.count("3x4", results=tmp_path)


def test_a_file_that_another_machine_has_removed_is_missing(tmp_path, monkeypatch):
    kt.counts(["3x4", "5x5"], results=tmp_path)
    read = Path.read_bytes

    def stale(path):
        if path.name == "3x4.parquet":
            raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", stale)
    assert list(kt.load(tmp_path)["board"]) == ["5x5"]
