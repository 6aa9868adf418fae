"""Rubrics, grades, and the files that import them into a learning management system."""
