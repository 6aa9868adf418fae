"""The code that runs in bots' processes. It needs only the standard library of Python 3.8."""
