"""What a large job may use: memory, a temporary folder, and threads or a Ray cluster."""
