"""The one thread that uses the engine: requests first, then the edited file, the others, and a look at the disk."""

from __future__ import annotations

import contextlib
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from typing import Any, NamedTuple

from ecreview import UserError
from ecreview.server.buffer import Buffer
from ecreview.server.client import Client
from ecreview.server.document import Document
from ecreview.server.session import Session

_STACK_BYTES = 16 * 2**20  # as much as a main thread has, whatever the system gives others
_QUIET_SECONDS = 0.3
_SECONDS_BETWEEN_LOOKS = 1.0, 30.0
_SECONDS_OF_TRUST = 5.0
# On a slow file system, or when nobody is typing, it looks less often.
_RESTING_FACTOR = 30
_IDLE_DIVISOR = 10


class Outdated(Exception):
    """The text has changed, so edits for it would do harm."""


class _Interrupted(BaseException):
    """No `Exception`, which would count as a rule's crash."""


class _Request(NamedTuple):
    buffer: Buffer
    answer: Callable[[Document], Any]
    makes_edits: bool
    future: Future[Any]


class Scheduler:
    """Its public methods are for the thread that reads the editor's messages, and return at once."""

    def __init__(self, client: Client, start: Callable[[Callable[[], None]], Session]) -> None:
        """`start` gets the function to call between rules."""
        self._client = client
        self._start = start
        self._session: Session | None = None
        self._condition = threading.Condition()
        self.buffers: Mapping[str, Buffer] = {}
        """Replaced on each change, and never changed."""
        self._seen: Mapping[str, Buffer] = self.buffers
        self._requests: deque[_Request] = deque()
        self._running: _Request | None = None
        self._must_look = False
        self._last_message = self._last_look = time.monotonic()
        self._look_seconds = 0.0
        threading.stack_size(_STACK_BYTES)
        threading.Thread(target=self._work, daemon=True).start()

    def put(self, buffer: Buffer) -> None:
        with self._condition:
            self.buffers = {**self.buffers, buffer.uri: buffer}
            self._wake()

    def close(self, uri: str) -> None:
        with self._condition:
            self.buffers = {other: buffer for other, buffer in self.buffers.items() if other != uri}
            self._client.withdraw(uri)
            self._wake()

    def stop(self) -> None:
        """Nothing more is published."""
        with self._condition:
            self.buffers = {}

    def look_at_disk(self) -> None:
        with self._condition:
            self._must_look = True
            self._wake()

    def ask(self, uri: str, answer: Callable[[Document], Any], *, makes_edits: bool = False) -> Future[Any]:
        """Its result is None for a file that is not open. Cancelling it stops the work."""
        future: Future[Any] = Future()
        with self._condition:
            if uri in self.buffers:
                self._requests.append(_Request(self.buffers[uri], answer, makes_edits, future))
                self._wake()
            else:
                future.set_result(None)
        return future

    def _wake(self) -> None:
        """Whoever comes back after a while may have switched the branch meanwhile."""
        now = time.monotonic()
        self._must_look |= now - max(self._last_look, self._last_message) > _SECONDS_OF_TRUST
        self._last_message = now
        self._condition.notify()

    def _work(self) -> None:
        while True:
            with self._condition:
                while not self._has_work():
                    wait = self._next_look() - time.monotonic() if self.buffers else None
                    if not self._condition.wait(wait):
                        self._must_look = True
                self._seen, must_look, self._must_look = self.buffers, self._must_look, False
                self._running = request = self._requests.popleft() if self._requests else None
            try:
                self._step(request, must_look)
            except _Interrupted:
                pass
            except BaseException as error:  # a plug-in may even call `sys.exit`
                self._session = None
                self._report(error)
            if request:
                self._settle(request, None)

    def _has_work(self) -> bool:
        is_due = self._session is not None and self._session.due
        return bool(self._requests or self._must_look or is_due) or self._seen is not self.buffers

    def _next_look(self) -> float:
        shortest, longest = _SECONDS_BETWEEN_LOOKS
        idle = min((self._last_look - self._last_message) / _IDLE_DIVISOR, longest)
        rest = max(shortest, _RESTING_FACTOR * self._look_seconds, idle)
        return max(self._last_look + rest, self._last_message + _QUIET_SECONDS)

    def _step(self, request: _Request | None, must_look: bool) -> None:
        self._last_look = time.monotonic() if must_look else self._last_look
        session = self._session = self._session or self._start(self._pause)
        started = time.monotonic()
        session.follow(self._seen, looks_at_disk=must_look)
        if must_look and not session.due:
            self._look_seconds = time.monotonic() - started
        if request:
            self._pause()
            document = session.document(request.buffer)
            self._settle(request, self._guarded(request.answer, document))
        elif session.due:
            buffer = self._seen[next(reversed(session.due))]
            findings = self._guarded(self._client.findings_of, session.document(buffer))
            with self._condition:
                self._pause(is_done=True)
                del session.due[buffer.uri]
                self._client.publish(buffer, findings or [])

    def _guarded(self, answer: Callable[[Document], Any], document: Document | None) -> Any:
        try:
            return document and answer(document)
        except (Exception, SystemExit) as error:
            self._report(error)
            return None

    def _report(self, error: BaseException) -> None:
        if isinstance(error, UserError):
            self._client.complain(str(error))
        else:
            self._client.log_error(f"{traceback.format_exc()}This is a bug in ecreview or a plug-in. Please report it.")

    def _pause(self, *, is_done: bool = False) -> None:
        """Gives up what nobody wants any longer. A check also makes way for a request, and is then begun again."""
        if request := self._running:
            is_unwanted = request.future.cancelled() or self._is_outdated(request)
        else:
            is_unwanted = self._seen is not self.buffers or self._must_look or (bool(self._requests) and not is_done)
        if is_unwanted:
            raise _Interrupted

    def _is_outdated(self, request: _Request) -> bool:
        return request.makes_edits and self.buffers.get(request.buffer.uri) is not request.buffer

    def _settle(self, request: _Request, result: Any) -> None:
        with contextlib.suppress(InvalidStateError):  # cancelled, or settled already
            if self._is_outdated(request):
                request.future.set_exception(Outdated())
            else:
                request.future.set_result(result)
