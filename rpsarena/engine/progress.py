"""Progress on standard error: a bar in a terminal, and periodic log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

log = logging.getLogger(__name__)

BAR_FORMAT = "{percentage:3.0f}%|{bar}| {n:,}/{total:,} matches{desc}"
FIRST_LOG_SECONDS = 3
MAX_LOG_INTERVAL_SECONDS = 60


class Progress:
    def __init__(self, is_enabled: bool) -> None:
        self.note = ""  # the interim result
        self._is_enabled = is_enabled
        self._start_time = 0.0
        self._next_log_seconds: float = FIRST_LOG_SECONDS
        self._bar: Any = None

    def update(
        self, done_count: int, total_count: int, estimate_seconds: Callable[[], float]
    ) -> None:
        def format_suffix() -> str:
            seconds = round(estimate_seconds())  # also 0 before any bot is timed
            return f", about {timedelta(seconds=seconds)} left" * (seconds > 0) + self.note

        if not self._is_enabled:
            return
        self._start_time = self._start_time or time.monotonic()
        if sys.stderr.isatty():
            if self._bar is None:
                from tqdm import tqdm

                self._bar = tqdm(total=total_count, bar_format=BAR_FORMAT, leave=False, miniters=0)
            self._bar.total = total_count
            self._bar.set_description_str(format_suffix(), refresh=False)
            self._bar.update(done_count - self._bar.n)
        elif (elapsed := time.monotonic() - self._start_time) > self._next_log_seconds:
            self._next_log_seconds = elapsed + min(elapsed, MAX_LOG_INTERVAL_SECONDS)
            log.info("%s of %s matches%s", f"{done_count:,}", f"{total_count:,}", format_suffix())

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
