"""Ctrl-C gives status 130 and no traceback."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import (
    interrupt_cli,
    start_cli,
    write_file,
)


def test_compare_shows_its_estimate_and_prints_it_on_ctrl_c():
    write_file("slow.py", "import time\ntime.sleep(0.002)\noutput = 'R'")
    with start_cli(
        "compare", "slow.py", "rock", "--rounds", 10, "--margin", 0, "--json"
    ) as process:
        assert any(
            re.search(r"about [\d:]+ left; \+0.0 \(-[\d.]+ to", line) for line in process.stderr
        )
        interrupt_cli(process)
        assert re.search(
            r"Undecided after \d+ matches a pairing: slow is at", process.communicate()[1]
        )
    assert process.returncode == 130


@pytest.mark.linux
def test_ctrl_c_during_startup_gives_no_traceback():
    for step in range(8):
        with start_cli("tournament", "tweak", "nn2", "--matches", 10**6) as process:
            maps_path = Path(f"/proc/{process.pid}/maps")
            while "pydantic" not in maps_path.read_text("utf-8"):
                time.sleep(0.002)
            time.sleep(step * 0.06)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode in (130, -signal.SIGINT)  # a shell shows both as 130


@pytest.mark.parametrize("exception_name", ["ImportError", "BaseException"])
def test_ctrl_c_that_a_library_converts_to_another_exception_gives_no_traceback(exception_name):
    program = f"""
import signal, rpsarena.cli.app, rpsarena.cli.main
def convert_interrupt():
    try: signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt: raise {exception_name}
signal.signal(signal.SIGINT, signal.default_int_handler)
rpsarena.cli.app.run_app = convert_interrupt
rpsarena.cli.main.main()
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (process.returncode, process.stderr) == (130, b"")
