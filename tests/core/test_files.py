import os
import threading

import pytest

from doublecross.core import files


def test_a_file_is_replaced_once_its_reader_is_done(tmp_path, monkeypatch):
    def as_on_windows(source, target):
        if not reader.closed:
            raise PermissionError(13, "Access is denied", str(source))
        replace(source, target)

    (path := tmp_path / "results").write_text("old")
    replace, reader = os.replace, path.open()
    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(PermissionError, match="results"):
        files.write_atomically(path, "lost")
    monkeypatch.setattr(files, "_PATIENCE", 1000)
    threading.Timer(0.05, reader.close).start()
    files.write_atomically(path, "new")
    assert [x.read_text() for x in tmp_path.iterdir()] == ["new"]
