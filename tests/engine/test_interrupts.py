import signal
from contextlib import suppress

import pytest
from numba.core import event

from cgplib.engine import kernel


class Deaf(event.Listener):
    """Ctrl-C arrives in a callback from C, which drops any exception."""

    def on_start(self, _):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    def on_end(self, _):
        pass


def test_ctrl_c_while_compiling_is_not_lost():
    double, usual = kernel(lambda n: 2 * n, None), signal.getsignal(signal.SIGINT)
    with event.install_listener("numba:compile", Deaf()), pytest.raises(KeyboardInterrupt):
        double(4)
    assert double(4) == 8 and signal.getsignal(signal.SIGINT) is usual
