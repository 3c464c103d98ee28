"""Compiled kernels, threads and progress: nothing here knows about n-grams."""
