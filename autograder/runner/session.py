"""The judge's hold on one submission: a worker that has run its cells, replaced if it dies."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from .channel import Channel, Oversized
from .limits import GLANCE, MB, Stopped, Undecided, Watch
from .messages import Call, Message, Ran, Returned, ToJudge
from .program import Step
from .sandbox import CannotStart, Sandbox
from .values import Function, Malformed, failure_of, pack, unpack


class Session:
    def __init__(self, sandbox: Sandbox, steps: list[Step], extras: Mapping[str, bytes]) -> None:
        self.sandbox, self.steps, self.extras = sandbox, steps, extras
        self.ran: dict[int, Ran] = {}  # by place, from the first time that each cell ran
        self.stopped: dict[int, Stopped] = {}  # cells that ended a worker, left out from then on
        self.alive = False

    def begin(self) -> None:
        """Have a worker ready, with a full allowance of time."""
        while not self.alive:
            if len(self.stopped) > self.sandbox.limits.restarts:
                raise Undecided(f"ended its process in {len(self.stopped)} different cells")
            self._replay()
        self.watch.restart()

    def end(self) -> None:
        if self.alive:
            self.alive = False
            with suppress(psutil.Error):
                self.watch.process.kill()
            self.channel.connection.close()
            with suppress(RecursionError):  # whatever stays goes with the sandbox
                shutil.rmtree(self.watch.scratch, ignore_errors=True)

    def ask(self, request: Message, handles: Mapping[str, Function]) -> Returned:
        """The worker's reply. Until it comes, the worker may call the functions in `handles`."""
        with self.guarded():
            reply = self._exchange(request)
            while isinstance(reply, Call) and reply.name in handles:
                reply = self._exchange(_call_back(handles[reply.name], reply))
            if not isinstance(reply, Returned):
                raise Malformed("out of turn")
            return reply

    def value(self, packed: Any, function: Callable[[str], Function] | None = None) -> Any:
        with self.guarded():
            return unpack(packed, function)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Whatever goes wrong with the worker ends it, and comes out as Stopped."""
        if not self.alive:
            raise Stopped("had been stopped already")
        try:
            yield
        except Stopped:
            self.end()
            raise
        except (Malformed, OSError, psutil.Error) as error:
            self.end()
            if isinstance(error, Oversized):
                raise Stopped(f"returned over {self.sandbox.limits.reply_mb} MB") from None
            if isinstance(error, Malformed):
                raise Stopped("sent the grader something that is not an answer") from None
            raise Stopped("crashed or ended the Python process") from None

    def _exchange(self, message: Message) -> Any:
        self.watch.glance()
        self.channel.send(message)
        return self.channel.receive()

    def _replay(self) -> None:
        try:
            pid, connection, scratch = self.sandbox.start(self.extras)
            self.watch = Watch(pid, scratch, self.sandbox.limits)
        except (OSError, psutil.Error) as error:  # a full disk, say
            raise CannotStart(f"A worker cannot start: {error}") from error
        connection.settimeout(GLANCE)
        self.channel = Channel(
            connection, ToJudge, self.sandbox.limits.reply_mb * MB, self.watch.waited
        )
        self.alive = True
        for step in self.steps:
            if step.place not in self.stopped:
                try:
                    self.ran.setdefault(step.place, self._run(step))
                except Stopped as stop:
                    self.stopped[step.place] = stop
                    return

    def _run(self, step: Step) -> Ran:
        if step.code.error:
            return Ran(error=step.code.error)
        with self.guarded():
            self.watch.restart()
            reply = self._exchange(step.run)
            if not isinstance(reply, Ran):
                raise Malformed("out of turn")
            if step.is_students:
                self.watch.check_disk()
            return reply


def _call_back(function: Function, call: Call) -> Returned:
    arguments = unpack(call.arguments)
    try:
        args, kwargs = arguments
        return Returned(pack(function(*args, **kwargs)))
    except Exception as error:
        return Returned(error=failure_of(error))
