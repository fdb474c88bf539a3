"""Replies of a small model that is led through a job, and the answer that the job ends with."""

from support.model import answer
from ustav.core.history.entries import Answer


def fence(text):
    return answer(f"```\n{text.rstrip()}\n```")


def said(agent):
    return next(entry.text for entry in reversed(agent.chat.history) if isinstance(entry, Answer))
