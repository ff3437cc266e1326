"""The values of terms, shared by the kernel, the refuter and the checks of emitted code."""
