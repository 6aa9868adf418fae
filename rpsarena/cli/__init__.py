"""Commands parse arguments, call the library and print. Each defers its slow imports."""

EXIT_CHECK_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_FORFEITED = 3
EXIT_INTERRUPTED = 130
