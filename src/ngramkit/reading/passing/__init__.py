"""Files whose documents pass through: each is read for its text, and written again as it was."""
