import threading

import pytest

from sk_somtext._utils.threads import map_threads


def test_the_caller_takes_on_items_while_it_waits():
    caller, stolen, idle = threading.current_thread(), threading.Event(), []

    def work(item):
        if threading.current_thread() is caller:
            stolen.set()
        assert stolen.wait(30)
        return item

    assert list(map_threads(work, range(50), 2, lambda: idle.append(1))) == list(range(50))
    assert idle


@pytest.mark.parametrize("failing", [0, 1, 7])
def test_an_error_gets_through(failing):
    with pytest.raises(ZeroDivisionError):
        list(map_threads(lambda item: 1 / (item - failing), range(8), 2))
