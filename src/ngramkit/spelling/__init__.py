"""A noisy-channel speller: weighted edits for the channel, and a model for the context."""
