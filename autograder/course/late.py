"""Due dates, extensions, and what lateness costs."""

import math
import re
from datetime import UTC, datetime

from dateutil import parser, tz
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Float
from traitlets.config import Config

from .errors import Refusal

DAY = 24 * 60 * 60
EXAMPLE = '"2027-02-01 23:59 America/Vancouver"'


class LatePolicy(LateSubmissionPlugin):  # type: ignore[misc]
    percent_per_day = Float(
        0, min=0, help="The share of its score that work loses for each day or part of a day."
    ).tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if not self.percent_per_day:
            return super().late_submission_penalty(student_id, score, total_seconds_late)  # type: ignore[no-any-return]
        return score * min(1, math.ceil(total_seconds_late / DAY) * self.percent_per_day / 100)


def late_policy(config: Config) -> LateSubmissionPlugin:
    """The course's own nbgrader plug-in if it names one, and otherwise ours."""
    named = AssignLatePenalties(config=config).plugin_class
    policy: LateSubmissionPlugin = (LatePolicy if named is LateSubmissionPlugin else named)(
        config=config
    )
    return policy


def in_utc(moment: datetime, zone: str) -> datetime:
    """As nbgrader stores it: in UTC, with no zone attached."""
    local = moment if moment.tzinfo else moment.replace(tzinfo=tz.gettz(zone))
    return local.astimezone(UTC).replace(tzinfo=None)


def parse_due(text: str, course_zone: str) -> datetime:
    """A date that does not leave its day or its zone to be guessed."""
    date, zone = text.strip(), course_zone
    if named := re.fullmatch(r"(.*) (UTC|[A-Za-z]+/[\w/+-]+)", date):
        date, zone = named.groups()
    elif short := re.fullmatch(r".*\d ([A-Z]{3,5})", date):
        raise Refusal(f"{short[1]} can mean several time zones. Name a city, like {EXAMPLE}.")
    try:
        padded = re.sub(r"(?<=[ T])(?=\d:)", "0", date)
        moment = parser.isoparse(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", padded))
    except ValueError:
        raise Refusal(
            f"{text!r} needs the year first and a 24-hour clock, like {EXAMPLE}."
        ) from None
    if not (moment.tzinfo or (zone and tz.gettz(zone))):
        raise Refusal(
            f"{text!r} has no time zone that is known here. Write it like {EXAMPLE}, "
            "or set c.Autograder.timezone in nbgrader_config.py."
        )
    if ":" not in date:  # work due on a day is due by the end of it
        moment = moment.replace(hour=23, minute=59, second=59)
    return in_utc(moment, zone)
