"""What only Windows has: dates of creation, and the windows of a job's processes."""

import os
import sys

import psutil
import pytest

from support.computer import has_ended, not_under_wine
from support.model import reads, replaces
from ustav.core.shell.process_trees import ProcessTree

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="it is about Windows")

SHOWS_A_WINDOW = """
import ctypes, subprocess, sys, time
other = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])
window = '''
import ctypes, os, time
user = ctypes.windll.user32
user.CreateWindowExW(0, "STATIC", "Unsaved", 0x10000000, 0, 0, 99, 99, None, None, None, None)
print(os.getpid(), flush=True)
time.sleep(600)
'''
print(other.pid, flush=True)
subprocess.Popen([sys.executable, '-c', window])
"""


def test_a_program_with_a_window_outlives_its_tree_and_the_rest_does_not(computer):
    tree = ProcessTree([sys.executable, "-c", SHOWS_A_WINDOW], computer.folder, dict(os.environ))
    with tree.shell.stdout as output:
        other, editor = int(output.readline()), int(output.readline())
        tree.end()
        try:
            assert has_ended(other) and not has_ended(editor, seconds=0.5)
        finally:
            psutil.Process(editor).kill()


@not_under_wine("Wine keeps no date of creation of its own")
async def test_an_edit_keeps_the_date_of_creation(agent, computer):
    computer.save({"a.txt": "old"})
    created = (computer / "a.txt").stat().st_ctime_ns
    await agent.turn(reads("a.txt"), replaces("a.txt", "old", "new"))
    assert (computer.read("a.txt"), (computer / "a.txt").stat().st_ctime_ns) == ("new", created)
