"""`derive check`: a reader turns each file into located steps, which are decided and printed."""
