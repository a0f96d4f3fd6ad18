"""Print the hint for each wrong attempt beside its mistake, for a reader to judge.

python -m benchmarks.attempts unseen
"""

import statistics
import sys
import time

from benchmarks.attempts import attempts
from benchmarks.commands import ROOT

sys.path.insert(0, str(ROOT / "chapters/_ext"))
from book.practice.attempt import judge


def main(name: str = "unseen") -> None:
    right, wrong, seconds = [], [], []
    for box, code, check, mistake in attempts(name):
        start = time.process_time()
        verdict = judge(code, check)
        if mistake:
            seconds.append(time.process_time() - start)
        (wrong if mistake else right).append(verdict.status)
        if mistake or not verdict:
            print(f"{box} ({mistake or 'RIGHT'}), {verdict.status}: {verdict.hint}")
    print(f"{right.count('pass')} of {len(right)} right attempts pass.")
    print(f"{wrong.count('fail')} of {len(wrong)} wrong attempts fail.")
    print(f"Processor seconds: median {statistics.median(seconds):.3f}, most {max(seconds):.3f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
