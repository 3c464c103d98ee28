"""One page on a set of texts, composed from the other features."""
