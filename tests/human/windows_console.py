"""Run `rpsarena ARGUMENTS` in this process's console, after queueing key presses in it.

Usage: windows_console.py KEYS ARGUMENTS. In KEYS, `v` is the Down key, which `getch` reports as P.
"""

import subprocess
import sys

import win32con
import win32console

DOWN_SCAN_CODE = 0x50


def create_key_event(key):
    event = win32console.PyINPUT_RECORDType(win32console.KEY_EVENT)
    event.KeyDown = True
    event.RepeatCount = 1
    if key == "v":
        event.VirtualKeyCode = win32con.VK_DOWN
        event.VirtualScanCode = DOWN_SCAN_CODE
        event.ControlKeyState = win32con.ENHANCED_KEY
    else:
        event.Char = key
    return event


keys, *arguments = sys.argv[1:]
console = win32console.GetStdHandle(win32console.STD_INPUT_HANDLE)
console.WriteConsoleInput([*map(create_key_event, keys)])
sys.exit(subprocess.call([sys.executable, "-m", "rpsarena", *arguments]))
