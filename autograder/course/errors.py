class Refusal(Exception):
    """A command cannot go on. The text names the file, the cause and the next step."""
