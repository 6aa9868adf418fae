"""Results as terminal text, plots and web pages."""
