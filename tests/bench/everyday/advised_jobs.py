"""These are the jobs of `checked_jobs.py`, with each rule's text alone."""

from everyday.checked_jobs import jobs

JOBS = jobs(with_checks=False)
