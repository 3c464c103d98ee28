"""Find similar texts."""
