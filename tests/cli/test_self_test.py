"""The self-test, in a process of its own as a build runs it."""

import subprocess
import sys

from fairgui import self_test


def test_it_passes_here():
    done = subprocess.run([sys.executable, "main.py", "self-test"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "ok      the window" in done.stdout


def test_it_fails_when_a_module_is_missing(monkeypatch, capsys):
    every = self_test._checks
    monkeypatch.setattr(self_test, "_checks", lambda f: (c for c in every(f) if "export" in c[0]))
    monkeypatch.setitem(sys.modules, "docx", None)
    monkeypatch.delitem(sys.modules, "fairgui.export.word", raising=False)
    assert self_test.main() == 1
    assert "docx" in capsys.readouterr().err
