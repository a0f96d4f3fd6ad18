"""The last cell says how each test stands, and what to do next."""

from autograder.checks.progress import progress


def test_a_cell_that_was_not_run_is_not_called_unanswered():
    headline, row = repr(progress([("1. A", "answer()")], {})).splitlines()
    assert row == "1. A: not run yet: run the cell that defines answer"
    assert "Run All stops at the first test that fails" in headline


def test_a_blank_answer_gets_a_next_step():
    assert "rerun it" in repr(progress([("1. A", "raise NotImplementedError")], {}))


def test_the_tests_of_one_question_are_told_apart():
    assert repr(progress([("1. A", ""), ("2. B", ""), ("2. B", "")], {})).splitlines() == [
        "3 of 3 visible tests pass.",
        "1. A: passes",
        "2. B (test 1 of 2): passes",
        "2. B (test 2 of 2): passes",
    ]
