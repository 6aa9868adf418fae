"""The platform interface of a worker: starting processes, and exchanging bytes with them."""

import sys

if sys.platform == "win32":
    from rpsarena.system.windows import pipes, process
else:
    from rpsarena.system.posix import pipes, process

HAS_ZYGOTES = process.HAS_ZYGOTES
REQUIRED_VARIABLES = process.REQUIRED_VARIABLES  # of the environment, for any program to run
IGNORE_CTRL_C_OPTIONS = process.IGNORE_CTRL_C_OPTIONS  # for `subprocess.Popen`
ProcessServer = process.ProcessServer
Process = process.Process
call_after_fork = process.call_after_fork

NativePipes = pipes.NativePipes
create_native_pipes = pipes.create_native_pipes
write_pipe = pipes.write_pipe
read_pipe = pipes.read_pipe
get_open_file_limit = pipes.get_open_file_limit
reserve_open_files = pipes.reserve_open_files
is_near_open_file_limit = pipes.is_near_open_file_limit
