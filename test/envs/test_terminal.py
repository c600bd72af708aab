"""The operator at a terminal, typing into a real pseudo-terminal."""

import os
import pty
import select
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from waiting import until

from baxter_push.cell.terminal import TerminalOperator
from baxter_push.errors import InputError


@pytest.fixture
def type_in(monkeypatch):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield lambda text: os.write(keyboard, text.encode())
    os.close(keyboard)


def test_with_no_terminal_there_is_no_operator():
    with pytest.raises(InputError, match="operator"):
        TerminalOperator()


@pytest.mark.parametrize(("answer", "approved"), [("y\n", True), ("n\n", False), ("\nn\n", False)])
def test_only_what_is_typed_after_a_question_answers_it(type_in, capsys, answer, approved):
    operator = TerminalOperator()
    type_in("y\n")
    assert select.select([sys.stdin], [], [], 5)[0]
    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(operator.approves, "The arm will move")
        until(lambda: "The arm will move" in capsys.readouterr().err)
        type_in(answer)
        assert verdict.result(5) == approved


def test_enter_during_an_episode_is_an_objection(type_in):
    operator = TerminalOperator()
    assert not operator.objects()
    type_in("\n")
    assert until(operator.objects, 5)
