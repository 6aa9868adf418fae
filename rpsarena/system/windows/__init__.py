"""Windows: a new interpreter for each process, job objects and overlapped pipes."""
