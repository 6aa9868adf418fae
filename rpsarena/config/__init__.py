"""Read and validate YAML files and options."""
