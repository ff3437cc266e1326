"""What each name is, section by section: its sort, its shape, and what the page says of it."""
