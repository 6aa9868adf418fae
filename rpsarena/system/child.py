"""The platform interface of a bot's process. It is also imported on Python 3.8."""

import sys

if sys.platform == "win32":
    from rpsarena.system.windows import child as implementation
else:
    from rpsarena.system.posix import child as implementation

MULTIPROCESSING_START_METHOD = implementation.MULTIPROCESSING_START_METHOD
run_main = implementation.run_main
wait_for_start = implementation.wait_for_start
drop_root_user = implementation.drop_root_user
restrict_process = implementation.restrict_process
enable_stack_dumps = implementation.enable_stack_dumps
execute_python = implementation.execute_python
execute_command = implementation.execute_command
