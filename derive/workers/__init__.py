"""Warm processes that run a function within limits of time and memory, or are killed."""

from derive.workers.limits import MEMORY_LIMIT
from derive.workers.pool import Crew, cores, renew, warm
from derive.workers.process import WorkerError
from derive.workers.spreading import spread

__all__ = ["MEMORY_LIMIT", "Crew", "WorkerError", "cores", "renew", "spread", "warm"]
