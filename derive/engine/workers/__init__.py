"""Warm processes that run a function within limits of time and memory, or are killed."""

from derive.engine.workers.limits import MEMORY_LIMIT
from derive.engine.workers.pool import Crew, cores, renew, warm
from derive.engine.workers.process import WorkerError

__all__ = ["MEMORY_LIMIT", "Crew", "WorkerError", "cores", "renew", "warm"]
