"""What a workflow returns, and the one renderer that writes it."""
