"""The text of the functions that emitted code calls. A module holds only those that it uses."""
