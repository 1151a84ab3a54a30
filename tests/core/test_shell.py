import types

from doublecross.core import shell


def test_windows_commands_lose_their_quotes_and_keep_their_backslashes(monkeypatch):
    monkeypatch.setattr(shell, "os", types.SimpleNamespace(name="nt"))
    words = [r"C:\Program Files\bot.exe", r"D:\Zoë's\a#1.txt"]
    assert shell.join_command(*words) == f'"{words[0]}" {words[1]}'
    assert shell.split_command(shell.join_command(*words)) == words
