"""The steps of a page, and the claims that each may amount to with its premises."""
