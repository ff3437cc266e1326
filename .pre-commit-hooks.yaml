- id: derive
  name: derive check
  description: Find the wrong line in the derivations of notes and papers.
  entry: derive check
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rmd|tex|ipynb)$
  require_serial: true  # derive uses every core itself
