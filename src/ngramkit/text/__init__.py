"""Batches of bytes become a corpus of token ids."""
