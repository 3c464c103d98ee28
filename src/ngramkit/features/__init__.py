"""Texts as sparse rows, with a column for each n-gram."""
