"""Redo the two articles, and run the project's checks. The commands are public; these modules are not."""
