"""The ways in: the command line, editors, agents and notebooks. Each is thin, over `service`."""
