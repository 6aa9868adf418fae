"""Starting bots' processes: fork servers, zygotes and builds."""
