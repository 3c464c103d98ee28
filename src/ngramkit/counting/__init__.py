"""A corpus becomes an index of n-grams, and their counts."""
