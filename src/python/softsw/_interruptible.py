"""Calls into the library that Ctrl-C need not wait for."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from softsw import _core

Result = TypeVar("Result")
NAME = "softsw-step"


def start(call: Callable[[], Result]) -> Future[Result]:
    """Signals reach only the main thread, and only while it runs Python. So it leaves the call to
    another thread, and can stop waiting for the result."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    if threading.current_thread() is threading.main_thread():
        threading.Thread(target=work, name=NAME, daemon=True).start()
    else:
        work()
    return future


def shut_down() -> None:
    """To end Kokkos would wait for a call that was given up, which one large pair can make long."""
    for thread in threading.enumerate():
        if thread.name == NAME:
            thread.join(0.1)
            if thread.is_alive():
                return
    _core.shut_down()
