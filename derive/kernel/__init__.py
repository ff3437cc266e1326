"""The only code that can accept a proof."""
