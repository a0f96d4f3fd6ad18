"""Explain a failure from the student's own code, in a page or a notebook and never in the grader.

`explain` takes a `case`: the answer's `source`, and the means to try it again. It asks `search` for
the `edits` that undo one of the `slips`. If there are none, `location` says where the mistake lies
and `behaviour` how the answer differs from the right one.
"""
