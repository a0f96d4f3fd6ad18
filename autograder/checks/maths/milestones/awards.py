"""Decide what each milestone earns.

A milestone is earned by an expression that has its value and its form. It is lost only if the text
plainly slips on it, or plainly leaves it out. In every other case a person decides.
"""

import re
from typing import NamedTuple

import numpy as np

from ...verdict import Kind, Status
from ..answers import Goal, Match, diagnosis, redefined
from ..equations import prepared
from ..text.statements import closing_words, count_words, has_stray_maths
from ..tree import Unread
from .scheme import Milestone, Scheme
from .slips import Slip, Trail
from .work import Work

MOST_WORDS = 40  # of prose. More may hold, in words, a step that the formulas leave out


class Award(NamedTuple):
    """`status` is inconclusive if a person must decide, and `note` then says why."""

    status: Status
    note: str = ""
    kind: str = ""  # of the mistake


@np.errstate(all="ignore")
def mark_derivation(text: str, scheme: Scheme) -> list[Award]:
    """An award for each milestone. For example, `mark_derivation("2w", scheme)[0].status`."""
    goals, symbols = scheme.goals, prepared(scheme.given).for_one_text()
    try:
        marking = _Marking(text, Work(text, symbols, goals))
        if changed := next(filter(None, (redefined(goal, symbols) for goal in goals)), ""):
            raise Unread(f"it gives {changed} a new meaning")
        awards = [*map(marking.award, scheme.milestones, goals)]
        doubt = marking.doubt(awards)
    except Unread as error:
        return [_undecided(str(error))] * len(goals)
    if not doubt:
        return awards
    # The marker still sees what is earned, but one doubt is enough to hold the score back.
    kept = [award if award.status is Status.PASS else _undecided(doubt) for award in awards]
    return kept if _undecided(doubt) in kept else [*kept[:-1], _undecided(doubt)]


def _undecided(reason: str) -> Award:
    return Award(Status.INCONCLUSIVE, reason)


class _Marking:
    """Takes the milestones in their order, since each may follow from a slip in an earlier one."""

    def __init__(self, text: str, work: Work) -> None:
        self.text, self.work, self.trail = text, work, Trail(work)
        self.done = 0  # how many lines led up to the last milestone that was earned

    def award(self, milestone: Milestone, goal: Goal) -> Award:
        work = self.work
        wrong = {line: side for line in work.lines if (side := work.slip_in(line, goal))}
        if reached := self._reached(goal, is_also_wrong=bool(wrong)):
            return reached
        if carried := self._carried(goal, is_written=bool(wrong)):
            return carried
        wrong |= {line: side for line in work.inner if (side := work.slip_in(line, goal))}
        if wrong:
            line, side = next(iter(wrong.items()))
            kind, hint = diagnosis(side, goal)
            self.trail.slips.append(Slip(goal, line, side, kind))
            self.trail.note(goal, side)
            return Award(Status.FAIL, f"Your equation for this {hint}", kind)
        faults = [fault for line in work.lines for fault in work.near_misses(line, goal)]
        if fault := next(filter(None, reversed(faults)), ""):
            return _undecided(f"a formula has the right value, but {fault}")
        if faults or self._may_be_in_words(milestone) or self._may_be_in_formulas(goal):
            return _undecided("it may be there in a form that was not recognised")
        return Award(Status.FAIL, "This is not in your answer.", Kind.UNFINISHED)

    def doubt(self, awards: list[Award]) -> str:
        """Why a person must decide, whatever each milestone seems to earn, if there is a reason."""
        lines, is_earned = self.work.lines, [award.status is Status.PASS for award in awards]
        if not self.trail.slips and any(map(self.work.is_false, lines)):
            return "a step is false, and it is not clear which milestone that costs"
        if all(is_earned):
            return ""
        if has_stray_maths(self.text) or any(map(self.work.is_unread, lines)):
            return "part of it could not be judged"
        return "" if any(is_earned) or self.trail.slips else "no milestone was found in it"

    def _reached(self, goal: Goal, is_also_wrong: bool) -> Award | None:
        work, award = self.work, None
        for line in (*work.lines, *work.inner):
            if not work.reaches(line, goal) or work.slip_in(line, goal):
                continue
            if is_also_wrong:
                return _undecided("it gives this twice, with different values")
            if work.is_meant(line, goal):
                self.done = 0 if line.is_inner else work.lines.index(line)
                self.trail.note(goal, next(s for s in work.written(line, goal) if s.is_equal))
                return Award(Status.PASS)
            award = _undecided("it is not clear which formula is meant for this")
        return award

    def _carried(self, goal: Goal, is_written: bool) -> Award | None:
        """The award for a milestone that follows from an earlier slip, or that may."""
        trail, untraced = self.trail, []
        for slip in reversed(trail.slips):
            if not (link := trail.link(slip, goal)):
                untraced.append(slip)
            elif side := trail.by_link(slip, goal, link):
                return self._following([slip], goal, side)
        if not (untraced and is_written):
            return None
        if side := trail.by_substitution(goal):
            return self._following(trail.slips, goal, side)
        return _undecided("it may follow from an earlier slip")

    def _following(self, slips: list[Slip], goal: Goal, side: Match) -> Award:
        if any(slip.kind == Kind.MISMATCH for slip in slips):
            return _undecided("it follows from a slip that may have made it easier")
        self.trail.note(goal, side)
        return Award(Status.PASS, "This follows rightly from your earlier slip.")

    def _may_be_in_words(self, milestone: Milestone) -> bool:
        """As in long prose, or in a last sentence such as "the gradient is its transpose"."""
        words = re.findall("[a-z]{4,}", milestone.name.lower())
        is_named = any(word in closing_words(self.text) for word in words)
        return is_named or count_words(self.text) > MOST_WORDS

    def _may_be_in_formulas(self, goal: Goal) -> bool:
        work, charged = self.work, [slip.line.chain for slip in self.trail.slips]
        return any(
            (line.chain not in charged and work.strays(line, goal))
            or ((place >= self.done or not line.is_true) and work.is_other_work(line))
            for place, line in enumerate(work.lines)
        )
