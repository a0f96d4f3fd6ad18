"""Run a submission in a confined worker, and judge it from outside."""
