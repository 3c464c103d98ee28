"""Files that ngramkit writes."""
