"""What a collection of texts is about."""
