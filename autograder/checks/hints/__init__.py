"""Name the mistake in an answer that has already failed.

From results alone: `derivatives`, with its `evidence`, and `values`. From the student's text:
`code`, and `errors` for exceptions and shapes. `examples` draws small ones. A new kind of mistake
goes in `wording.Kind`.
"""
