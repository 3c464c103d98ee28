"""Language models: probabilities on the index."""
