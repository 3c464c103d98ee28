"""Label texts: by a model that is trained on examples, or by a lexicon."""
