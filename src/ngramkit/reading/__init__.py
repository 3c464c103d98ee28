"""Files, columns and iterables become batches of UTF-8 bytes."""
