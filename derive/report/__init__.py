"""Results to the terminal, JSON, LaTeX and HTML, all from one view model."""
