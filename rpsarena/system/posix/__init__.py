"""Linux and macOS: fork servers, process groups, rlimits and /proc."""
