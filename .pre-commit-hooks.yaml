- id: derive
  name: derive check
  description: Find the wrong line in the derivations of notes and papers.
  entry: derive check
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rmd|rst|tex|ipynb)$
  require_serial: true  # derive uses every core itself
- id: derive-docstrings
  name: derive check --docstrings
  description: Find the wrong line in the formulas of docstrings. It runs no Python file.
  entry: derive check --docstrings
  language: python
  files: \.py$
  require_serial: true
