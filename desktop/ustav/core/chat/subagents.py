"""The subagents of one turn run side by side, and none outlives it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from ustav.core.chat.stop import stop_once
from ustav.core.history.entries import Answer, CallRecord, Entry, Report, UserMessage, turn_start
from ustav.core.history.events import Emit, Reported, TaskChanged, Waiting
from ustav.core.notices.calls import BadArguments
from ustav.core.notices.chat import InternalError
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.skills import UnknownRole, UnknownTask
from ustav.core.settings.schema import SubagentSettings
from ustav.core.skills.library import Guide, named
from ustav.core.tools.results import Delegated, TaskState, ToolResult
from ustav.core.tools.run_subagent import Delegation
from ustav.core.tools.size_limit import SizeLimit, fitted

MAX_DESCRIPTION_LENGTH = 120


@dataclass
class Task:
    """A task is a subagent's own chat."""

    id: str
    description: str
    role: str = ""
    state: TaskState = "stopped"
    history: list[Entry] = field(default_factory=list)
    problem: Notice | None = None

    @property
    def busy(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def records(self) -> list[CallRecord]:
        return [entry for entry in self.history if isinstance(entry, CallRecord)]


def recorded_tasks(history: Sequence[Entry]) -> dict[str, Task]:
    """One that has no report was running when Ustav was killed."""
    tasks: dict[str, Task] = {}
    for entry in history:
        if isinstance(entry, CallRecord) and isinstance(shown := entry.result.shown, Delegated):
            tasks.setdefault(shown.task_id, Task(shown.task_id, shown.description))
        elif isinstance(entry, Report):
            task = tasks.setdefault(entry.task_id, Task(entry.task_id, entry.description))
            task.role, task.state, task.problem = entry.role, entry.state, entry.problem
            task.history += entry.entries
    return tasks


@dataclass
class _Run:
    task: Task
    # How much of its history the parent's holds already.
    recorded: int
    limit: SizeLimit
    work: "asyncio.Task[None]"
    told: bool = False
    polled: bool = False


class Subagents:
    """`converse` takes a task's history to its answer, under a role's text."""

    def __init__(
        self,
        history: list[Entry],
        settings: SubagentSettings,
        roles: Sequence[Guide],
        converse: Callable[[Task, str], Awaitable[None]],
        emit: Emit,
    ) -> None:
        self._history, self._settings, self._roles = history, settings, roles
        self._converse, self._emit = converse, emit
        self._places = asyncio.Semaphore(settings.max_concurrent)
        self._runs: dict[str, _Run] = {}

    @property
    def tasks(self) -> dict[str, Task]:
        return recorded_tasks(self._history) | {name: run.task for name, run in self._runs.items()}

    def stop(self, task_id: str) -> None:
        if run := self._runs.get(task_id):
            stop_once(run.work)

    async def delegate(self, wanted: Delegation, limit: SizeLimit) -> ToolResult:
        tasks, name = self.tasks, wanted.task_id.strip()
        # Small models make up an ID for a new task.
        if not (task := tasks.get(name)) and wanted.action:
            raise Problem(UnknownTask(name=name[:100], available=", ".join(tasks) or "none"))
        run = self._runs.get(name)
        resumes = wanted.action == "resume" or (not wanted.action and wanted.prompt.strip())
        if task and task.busy and resumes and not wanted.action:
            task, run = None, None  # The made-up ID is that of another new task.
        if task and (not resumes or (run and (task.busy or not run.told))):
            if run and run.polled:  # A model that keeps asking would be stopped as looping.
                await asyncio.wait([run.work])
            elif run:
                run.polled = True
            note = "\nYour prompt was not passed on. Resume it again once you have its answer." * bool(
                resumes
            )
            return await self._tell(task, limit, only_asked=True, note=note)
        if not wanted.prompt.strip() and not (task and task.history):
            raise Problem(BadArguments(detail="`prompt` is empty"))
        role = task.role if task and task.role else wanted.agent.strip()
        guide = named(self._roles, role, UnknownRole) if role else None
        if not task:
            numbers = (int(known.rpartition("-")[2]) for known in tasks)
            description = " ".join((wanted.description.strip() or wanted.prompt).split())
            task = Task(f"task-{max(numbers, default=0) + 1}", description[:MAX_DESCRIPTION_LENGTH])
        recorded = run.recorded if run else len(task.history)
        task.role, task.state, task.problem = guide.name if guide else "", "waiting", None
        task.history.append(UserMessage(wanted.prompt.strip() or "Go on."))
        work = asyncio.create_task(self._work(task, guide.text.strip() if guide else ""))
        work.add_done_callback(partial(self._note_end, task))
        self._runs[task.id] = _Run(task, recorded, limit, work)
        self._emit(TaskChanged(task.id))
        if not self._settings.allow_parent_to_continue:
            self._emit(Waiting("subagents"))
            await asyncio.wait([work])
        return await self._tell(task, limit)

    async def wait(self) -> None:
        if self._runs:
            self._emit(Waiting("subagents"))
            await asyncio.wait([run.work for run in self._runs.values()])

    async def record_ended(self) -> bool:
        """Call it only between steps. It returns whether the parent has something new to read."""
        news = False
        for run in [run for run in self._runs.values() if not run.task.busy]:
            task = run.task
            text = "" if run.told else await asyncio.to_thread(fitted, self._account(task), run.limit)
            entries = tuple(task.history[run.recorded :])
            self._history.append(
                report := Report(
                    task.id, task.description, task.role, task.state, entries, task.problem, text
                )
            )
            del self._runs[task.id]
            self._emit(Reported(report))
            news |= bool(text)
        return news

    async def close(self) -> None:
        """A Stop that comes meanwhile waits for it: the history has to say what became of each."""

        async def end() -> None:
            await asyncio.wait([run.work for run in self._runs.values()])
            await self.record_ended()

        if self._runs:
            for name in self._runs:
                self.stop(name)
            ending = asyncio.ensure_future(end())
            try:
                await asyncio.shield(ending)
            finally:
                await ending

    async def _work(self, task: Task, role: str) -> None:
        async with self._places:
            task.state = "running"
            self._emit(TaskChanged(task.id))
            async with asyncio.timeout(self._settings.timeout_seconds):
                await self._converse(task, role)

    def _note_end(self, task: Task, work: "asyncio.Task[None]") -> None:
        if work.cancelled():
            task.state = "stopped"
        elif (error := work.exception()) is None:
            task.state = "done"
        elif isinstance(error, TimeoutError):
            task.state = "timeout"
        elif isinstance(error, Problem):
            task.state, task.problem = "failed", error.notice
        else:
            logging.getLogger(__name__).error("A subagent failed", exc_info=error)
            task.state, task.problem = "failed", InternalError(detail=f"{type(error).__name__}: {error}")
        self._emit(TaskChanged(task.id))

    async def _tell(
        self, task: Task, limit: SizeLimit, only_asked: bool = False, note: str = ""
    ) -> ToolResult:
        shown = Delegated(task.id, task.description, task.state, only_asked)
        text = await asyncio.to_thread(fitted, self._account(task), limit)
        if (run := self._runs.get(task.id)) and shown.state not in ("waiting", "running"):
            run.told = True
        return ToolResult(text + note, shown)

    def _account(self, task: Task) -> str:
        head = f"task_id: {task.id} ({task.description})\nstatus: {task.state}\n"
        if task.busy:
            calls = len(task.records)
            return (
                f"{head}It has made {calls} tool call(s). Its answer will reach you by itself: do not poll."
            )
        latest = reversed(task.history[turn_start(task.history) :])
        said = next((e.text.strip() for e in latest if isinstance(e, Answer) and e.text.strip()), "")
        if task.state == "done":
            return head + (said or "[It gave no answer.]")
        if task.problem:
            cause = f"It failed: {task.problem!r}"[:500]
        elif task.state == "timeout":
            cause = f"It ran out of its {self._settings.timeout_seconds} s."
        else:
            cause = "It was stopped. Do not start it again unless the user asks."
        return f"{head}{cause}\nThe action `resume` goes on with it." + f"\nIts last words: {said}" * bool(
            said
        )
