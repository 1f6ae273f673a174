"""One query's statement. Each call of `Download.advance` makes at most one request to IBKR."""

import tempfile
from datetime import timedelta
from functools import partial

from canary.app.refresh import ranges
from canary.app.refresh.logbook import Hold, Logbook, QueryLog, Ticket, TokenLog, with_logbook
from canary.app.refresh.ranges import Coverage, Span
from canary.app.refresh.run import SEE_THE_CAUSE, Outcome, Run, Wait, failed
from canary.app.refresh.services import Services
from canary.app.refresh.settings import FlexSettings
from canary.common.calendars.nyse import DAY, new_york_day
from canary.common.errors import BadInput
from canary.common.health import Problem
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.queries.overdue import naming_overrides
from canary.edge.statements.flex.client import SERVICE_URL, FlexClient, Reference
from canary.edge.statements.flex.faults import NO_STATEMENT, RATE_LIMITED, FlexError, Remedy

# Seconds before each further try. A step ends when they run out, or when its time does.
WAITS = {
    Remedy.POLL: (1, 2, 4, 8, 15, 15, 30, 30, 60, 120, *[300] * 11),
    Remedy.RETRY: (2, 5, 600, 1800),
    Remedy.SLOW_DOWN: (60, 60, 900),
    Remedy.RETRY_LATER: (10, 900, 1800),
    Remedy.RETRY_SPARINGLY: (1800,),
    Remedy.REQUEST_AGAIN: (2,),
    Remedy.RETRY_OR_FIX: (15,),
}
_REFUSALS = {Remedy.RETRY_SPARINGLY, Remedy.RETRY_OR_FIX, Remedy.STOP}
_TICKET_LIFE = timedelta(hours=2)
_EARLY_BY = timedelta(hours=1)
_ASKING_TAKES = timedelta(seconds=20)

_ALLOWANCE_SPENT = Problem(
    code="request_limit",
    message="Today's requests for this query have failed too often, and more could get the "
    "token locked.",
    next_step="Tomorrow's refresh tries again. `canary refresh --force` sends one more now.",
)
_PACING = Problem(
    code="pacing",
    message="Canary is spacing its calls, to stay within IBKR's one a second and ten a minute.",
    next_step="`canary refresh` goes on from here.",
)
_ANOTHER_RUN = _PACING.model_copy(update={"message": "Another refresh is asking IBKR just now."})


class Download:
    def __init__(self, services: Services, run: Run, flex: FlexSettings) -> None:
        self._store, self._clock = services.store, services.clock
        self._run, self._flex = run, flex
        self._query = flex.queries[run.steps[0].query]
        self._client = FlexClient(flex.token or "", flex.url or SERVICE_URL)

    def advance(self) -> Outcome | Wait:
        turn = with_logbook(self._store, self._take_turn)
        result = self._call(turn) if isinstance(turn, Ticket) else turn
        if isinstance(result, Outcome) and result.problem:
            problem = naming_overrides(result.problem, self._flex.overrides)
            return result.model_copy(update={"problem": problem})
        return result

    def _call(self, ticket: Ticket) -> Outcome | Wait:
        try:
            if ticket.reference:
                return self._collect(ticket, ticket.reference)
            return self._request(ticket)
        except FlexError as error:
            return self._after_fault(ticket, error)

    def _logs(self, logbook: Logbook) -> tuple[TokenLog, QueryLog]:
        token = logbook.token(self._flex.token_mark)
        return token, token.query(self._query)

    def _take_turn(self, logbook: Logbook) -> Outcome | Wait | Ticket:
        """Decide what is next and, if it is a call to IBKR, book it."""
        run, now = self._run, self._clock()
        token, log = self._logs(logbook)
        coverage = logbook.coverage_of(self._query)
        if ending := self._already_fetched(coverage, token) or self._on_hold(token.hold, log.hold):
            return ending
        span = ranges.span_to_request(coverage, run.today, whole_year=run.options.year)
        ticket = log.ticket if log.ticket and self._serves(log.ticket, span) else None
        if ticket and not ticket.reference:
            return self._wait(1, _ANOTHER_RUN)
        by_force = run.forced and not run.progress.counts.get("requests")
        if not (ticket or by_force or token.may_request(self._query, run.today)):
            return failed(_ALLOWANCE_SPENT)
        if seconds := token.seconds_to_next_call(now):
            cause = RATE_LIMITED.problem() if token.is_paused(now) else _PACING
            return self._wait(seconds, cause)
        token.call_begins(now)
        if ticket is None:
            log.count_request(run.today)
            ticket = Ticket(span=span, issued_at=now, run=run.id, dated=not log.dates_refused)
            log.ticket = ticket
        return ticket

    def _already_fetched(self, coverage: Coverage, token: TokenLog) -> Outcome | None:
        run = self._run
        at = coverage.year_fetched_at if run.options.year else coverage.fetched_at
        if at is None or new_york_day(at) != run.today or (run.forced and at <= run.started_at):
            return None
        if token.unproved or (coverage.early and run.started_at - at >= _EARLY_BY):
            return None
        message = "Already downloaded today (--force downloads again)."
        if coverage.shortfall:
            message += f" {coverage.shortfall.message}"
        return Outcome(status="skipped", message=message, problem=coverage.shortfall)

    def _on_hold(self, *holds: Hold | None) -> Outcome | None:
        run = self._run
        for hold in holds:
            if hold and run.today < hold.until and (hold.run == run.id or not run.forced):
                message = f"{hold.problem.message} IBKR is not asked again before {hold.until}."
                return failed(hold.problem, message, permanent=True)
        return None

    def _serves(self, ticket: Ticket, span: Span) -> bool:
        """Collecting what an earlier run asked for saves a request, unless this run is forced."""
        run, age = self._run, self._clock() - ticket.issued_at
        fresh = abs(age) < (_TICKET_LIFE if ticket.reference else _ASKING_TAKES)
        wanted = not run.forced or ticket.run == run.id or ticket.issued_at > run.started_at
        return fresh and wanted and ticket.span.holds(span)

    def _request(self, ticket: Ticket) -> Wait:
        first, last = ticket.span if ticket.dated else (None, None)
        reference = self._client.request(self._query, first, last, now=self._clock())

        def accepted(logbook: Logbook) -> None:
            token, log = self._logs(logbook)
            token.call_ended(self._clock())
            token.refusals, token.hold = 0, None
            log.hold, log.ticket = None, ticket.model_copy(update={"reference": reference})

        with_logbook(self._store, accepted)
        asked = ticket.span if ticket.dated else "the query's saved period"
        return Wait(1, f"Asked IBKR for {asked}.", ["requests"])

    def _collect(self, ticket: Ticket, reference: Reference) -> Outcome:
        with tempfile.TemporaryFile() as file:
            self._client.collect(reference, file, now=self._clock())
            try:
                imported = import_statements(self._store, "The download", file, now=self._clock())
            except BadInput as refusal:
                return self._refused(refusal)
        got = [Span(period.first, period.last) for period in imported.periods]
        asked = ticket.span if ticket.dated else ranges.span_of_saved_period(ticket.span, got)

        def kept(logbook: Logbook) -> Problem | None:
            self._close_ticket(logbook)
            logbook.token(self._flex.token_mark).unproved = False
            logbook.accounts[self._query] = sorted({each.account for each in imported.periods})
            before = logbook.coverage_of(self._query)
            logbook.coverage[self._query] = ranges.after_reply(before, asked, got, self._clock())
            return logbook.coverage[self._query].shortfall

        if shortfall := with_logbook(self._store, kept):
            return Outcome(status="partial", message=shortfall.message, problem=shortfall)
        accounts = ", ".join(dict.fromkeys(period.masked for period in imported.periods))
        return Outcome(status="done", message=f"Kept {Span.around(got)} for {accounts}.")

    def _refused(self, refusal: BadInput) -> Outcome:
        with_logbook(self._store, self._close_ticket)
        problem = Problem(
            code="statement_refused",
            message="The downloaded statement could not be read.",
            next_step=SEE_THE_CAUSE,
        )
        return failed(problem, refusal.message.replace(self._flex.token or "", "[token]"))

    def _close_ticket(self, logbook: Logbook) -> None:
        token, log = self._logs(logbook)
        token.call_ended(self._clock())
        log.ticket, log.dates_refused = None, False

    def _after_fault(self, ticket: Ticket, error: FlexError) -> Outcome | Wait:
        fault, sent = error.fault, [] if ticket.reference else ["requests"]
        waits = WAITS.get(fault.remedy, ())[self._run.progress.counts.get(fault.remedy.name, 0) :]
        result: Outcome | Wait = failed(fault.problem(), permanent=fault.permanent)
        if waits:
            seconds = waits[0] if error.retry_after is None else max(1, error.retry_after)
            result = self._wait(seconds, fault.problem(), *sent, fault.remedy.name)
        note = partial(self._note_fault, ticket, error, going_on=isinstance(result, Wait))
        may_request = with_logbook(self._store, note).may_request(self._query, self._run.today)
        if fault.code == NO_STATEMENT.code and ticket.dated and may_request:
            return self._wait(1, fault.problem(), *sent)
        return result

    def _note_fault(
        self, ticket: Ticket, error: FlexError, logbook: Logbook, *, going_on: bool
    ) -> TokenLog:
        fault, now = error.fault, self._clock()
        token, log = self._logs(logbook)
        token.call_ended(now)
        log.ticket = _still_useful(ticket, fault.remedy, going_on)
        if not ticket.reference and not error.sent:
            log.requests -= 1
        if not ticket.reference and fault.remedy in _REFUSALS:
            token.refusals += 1
        if fault.remedy is Remedy.SLOW_DOWN:
            token.pause(now, 60 if error.retry_after is None else error.retry_after)
        if fault.permanent:
            until = self._run.today + fault.rest_days * DAY
            held = token if fault.remedy is Remedy.FIX_TOKEN else log
            held.hold = Hold(problem=fault.problem(), until=until, run=self._run.id)
        if fault.code == NO_STATEMENT.code:
            # Users report this error for explicit dates where the saved period works.
            log.dates_refused = ticket.dated
            if not ticket.dated:
                refused = {"year_refused": ticket.span.is_year}
                coverage = logbook.coverage_of(self._query)
                logbook.coverage[self._query] = coverage.model_copy(update=refused)
        return token

    def _wait(self, seconds: float, cause: Problem, *counted: str) -> Outcome | Wait:
        if self._run.can_wait(seconds, self._clock()):
            return Wait(seconds, cause.message, counted)
        return failed(cause)


def _still_useful(ticket: Ticket, remedy: Remedy, going_on: bool) -> Ticket | None:
    """Asking again for a reference is always safer than asking for another statement."""
    if ticket.reference is None or remedy is Remedy.REQUEST_AGAIN:
        return None
    if remedy is Remedy.RETRY:  # the address that the service named may be the fault
        return ticket.model_copy(update={"reference": Reference(code=ticket.reference.code)})
    return ticket if going_on or remedy in {Remedy.POLL, Remedy.SLOW_DOWN} else None
