"""One student's marks for one notebook, as the gradebook holds them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mark:
    points: float
    automatic: float | None
    manual: float | None = None
    extra: float = 0
    stale: bool = False  # marked by hand before the work, or its points, changed

    @property
    def score(self) -> float | None:
        """None while it waits for a person."""
        score = self.automatic if self.manual is None else self.manual
        return None if score is None or self.stale else score + self.extra


@dataclass
class Sheet:
    student: str
    name: str
    seconds_late: float = 0
    penalty: float = 0
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks.values())

    @property
    def earned(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())

    @property
    def total(self) -> float:
        """So far."""
        return self.earned - self.penalty

    @property
    def waiting(self) -> list[str]:
        return [cell for cell, mark in self.marks.items() if mark.score is None]

    @property
    def is_graded(self) -> bool:
        return any((mark.automatic, mark.manual) != (None, None) for mark in self.marks.values())
