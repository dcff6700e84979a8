"""Scores the advisor's predictions against its own measurements."""
