"""Every operating-system call. No other package tests the platform.

`worker`, `child` and `terminal` each select an implementation from `posix/` or `windows/`.
"""
