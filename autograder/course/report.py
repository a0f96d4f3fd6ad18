"""How the class did on one notebook, and who needs attention."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from ..runner.assignment import Assignment
from ..runner.result import Result
from .marks import Sheet
from .pages import number

BINS = 10
STRUGGLING = 0.4  # of the marks decided so far


@dataclass
class Report:
    notebook: Assignment
    sheets: dict[str, Sheet] = field(default_factory=dict)
    mistakes: defaultdict[tuple[str, str], set[str]] = field(
        default_factory=lambda: defaultdict(set)
    )
    names: dict[str, str] = field(default_factory=dict)
    # Each of these holds a sentence for each student.
    not_graded: dict[str, str] = field(default_factory=dict)
    to_review: dict[str, str] = field(default_factory=dict)
    mended: dict[str, str] = field(default_factory=dict)
    fell: dict[str, str] = field(default_factory=dict)
    rose: dict[str, str] = field(default_factory=dict)
    overruled: dict[str, str] = field(default_factory=dict)

    def add(self, result: Result, sheet: Sheet, before: Sheet | None) -> None:
        student, reviews = sheet.student, []
        self.names[student] = sheet.name
        if result.problem:
            self.not_graded[student] = result.problem
        else:
            self.sheets[student] = sheet
            for cell in self.notebook.graded:
                outcome, mark = result.outcomes[cell.id], sheet.marks[cell.id]
                if outcome.score is not None and outcome.kind:
                    self.mistakes[outcome.summary, cell.heading].add(student)
                if mark.stale and mark.manual is not None:
                    reviews.append(f"{cell.id}: the work or its points changed after marking.")
                elif outcome.needs_review and mark.score is None:
                    reviews.append(f"{cell.id}: {outcome.hint} {outcome.line}".strip())
        if reviews:
            self.to_review[student] = " ".join(reviews)
        if result.notes:
            self.mended[student] = " ".join(result.notes)
        if before and any(mark.automatic is not None for mark in before.marks.values()):
            self._compare(before, sheet)

    def _compare(self, before: Sheet, sheet: Sheet) -> None:
        pairs = {cell: (before.marks[cell], mark) for cell, mark in sheet.marks.items()}
        if cells := sorted(cell for cell, (old, new) in pairs.items() if old.score != new.score):
            who = self.fell if sheet.total < before.total else self.rose
            change = f"{number(before.total)} -> {number(sheet.total)}"
            who[sheet.student] = f"{change} ({', '.join(cells)})"
        if overruled := [
            f"{cell}: {number(new.manual)} by hand counts, and the test now gives {number(score)}."
            for cell, (old, new) in pairs.items()
            if new.manual is not None and (score := new.automatic) is not None
            if score not in (old.automatic, new.manual) and not new.stale
        ]:
            self.overruled[sheet.student] = " ".join(overruled)

    @property
    def has_changes(self) -> bool:
        return bool(self.fell or self.rose or self.overruled)

    @property
    def attention(self) -> dict[str, dict[str, str]]:
        lists = {
            "Not graded": self.not_graded,
            "Needs review": self.to_review,
            "Score fell": self.fell,
            "Score rose": self.rose,
            "Marked by hand before the score changed": self.overruled,
            "Mended": self.mended,
        }
        return {title: dict(sorted(who.items())) for title, who in lists.items() if who}

    @property
    def unmarked(self) -> int:
        return sum(bool(sheet.waiting) for sheet in self.sheets.values())

    def view(self) -> dict[str, Any]:
        """What the page shows."""
        shares = dict(self._shares())
        low = {
            s: f"{share:.0%} of the marks so far"
            for s, share in shares.items()
            if share < STRUGGLING
        }
        counts = Counter(min(int(share * BINS), BINS - 1) for share in shares.values())
        return {
            "title": self.notebook.cells[0].heading,
            "report": self,
            "median": median(shares.values()) if shares else 0,
            "spread": [counts[index] for index in range(BINS)],
            "success": list(self._success()),
            "mistakes": self._commonest(),
            "attention": self.attention
            | ({"Struggling": dict(sorted(low.items()))} if low else {}),
        }

    def _shares(self) -> Iterator[tuple[str, float]]:
        for student, sheet in self.sheets.items():
            decided = sum(mark.points for mark in sheet.marks.values() if mark.score is not None)
            if decided:
                yield student, max(sheet.earned, 0) / decided

    def _success(self) -> Iterator[tuple[str, float | None]]:
        headings = Counter(cell.heading for cell in self.notebook.graded)
        for cell in self.notebook.graded:
            scores = [sheet.marks[cell.id].score for sheet in self.sheets.values()]
            known = [score for score in scores if score is not None]
            name = cell.heading if headings[cell.heading] == 1 else f"{cell.heading} ({cell.id})"
            # Blank proofs are scored at once, so a mean would mislead until the rest are marked.
            is_decided = cell.points and 2 * len(known) > len(scores)
            yield name, fmean(known) / (cell.points or 1) if is_decided else None

    def _commonest(self) -> list[tuple[str, float, str]]:
        """Each kind of mistake, the share of the class that made it, and where most did."""
        students: defaultdict[str, set[str]] = defaultdict(set)
        where: dict[str, str] = {}
        for (kind, heading), who in sorted(
            self.mistakes.items(), key=lambda item: (len(item[1]), item[0])
        ):
            students[kind] |= who
            where[kind] = heading
        rows = [(kind, len(who) / len(self.sheets), where[kind]) for kind, who in students.items()]
        return sorted(rows, key=lambda row: (-row[1], row[0]))[:12]
