"""A script for an agent and its subagents, whose requests come in any order."""

import threading

from support.model import Step


class Team:
    """Each subagent's script is named by its first prompt. The parent's is named `parent`."""

    def __init__(self, model):
        self._scripts, self.requests = {}, {}
        self.go = threading.Event()
        model.will(*[self._reply] * 50)

    def held(self, text="Found."):
        """An answer that streams only once `go` is set."""
        return Step(pause=self.go, rest=text)

    def will(self, **scripts):
        for name, steps in scripts.items():
            self._scripts[name] = steps
            self.requests.setdefault(name, [])

    def _reply(self, sent):
        name = sent.texts[1].split()[0] if sent.system.startswith("You are a subagent") else "parent"
        self.requests[name].append(sent)
        step = self._scripts[name].pop(0)
        return step(sent) if callable(step) else step
