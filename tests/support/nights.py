"""An owner's whole set-up for the refresh: a sample account behind the Flex service, vendors
that know its stocks, and a clock that moves only when somebody sleeps."""

from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta

from canary.app.refresh import job
from canary.app.refresh.run import Options
from canary.app.refresh.services import Services
from canary.app.wiring.home import Home
from canary.common.calendars.nyse import DAY, new_york, new_york_day
from canary.common.errors import StoreUnavailable
from canary.common.store.health import read_health
from canary.common.store.secrets import LocalSecrets
from canary.edge.model.queries import EdgeQuery
from canary.edge.queries.reader import EdgeReader
from tests.generators.account import SampleAccount
from tests.support import flex
from tests.support.flex_service import FlexService
from tests.support.vendors import Vendors

FIRST_NIGHT = date(2026, 3, 3)  # a Tuesday


class Clock:
    def __init__(self, day=FIRST_NIGHT):
        self.slept = []
        self.wake(day)

    def __call__(self):
        return self.now

    @property
    def today(self):
        return new_york_day(self.now)

    def wake(self, day):
        self.now = datetime.combine(day, time(6, 30), new_york()).astimezone(UTC)

    def sleep(self, seconds):
        self.slept.append(seconds)
        self.now += timedelta(seconds=seconds)


def quiet_statement(query, first, last):
    """A complete statement without trades, of an account that is named after the query."""
    return flex.statement(first=str(first), last=str(last), account=f"U9{query}")


class Owner:
    def __init__(self, store, ibkr, clock, folder):
        self.store, self.ibkr, self.clock = store, ibkr, clock
        self.secrets = LocalSecrets(folder / "secrets")

    @property
    def services(self):
        home = Home(store=self.store, secrets=self.secrets, clock=self.clock)
        return Services(home, sleep=self.clock.sleep)

    def begin(self, **options):
        return job.begin(self.services, Options(**options))

    def refresh(self, **options):
        self.clock.slept.clear()
        return job.drive(self.services, self.begin(**options))

    def next_night(self, days=1, **options):
        self.clock.wake(self.clock.today + days * DAY)
        return self.refresh(**options)

    @property
    def health(self):
        return read_health(self.store)

    def review(self, **query):
        return EdgeReader(self.store, clock=self.clock).review(EdgeQuery(**query))

    @property
    def state(self):
        review = self.review()
        return review.state, review.reason


def statuses(run, task="statement"):
    return [result.status for result in run.results if result.task == task]


def result_of(run, task="statement"):
    return next(result for result in run.results if result.task == task)


def configure(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


class _DatedVendors(Vendors):
    def __init__(self, closes, clock):
        super().__init__(closes)
        self._clock = clock

    def answer(self, request):
        self.through = new_york_day(self._clock()) - DAY
        return super().answer(request)


@contextmanager
def sample_services(account: SampleAccount, clock, *, paced=True):
    """The Flex service and the vendors, each knowing only what has happened by the clock's day."""

    def statement(_query, first, last):
        generated = clock().astimezone(new_york()).replace(tzinfo=None, microsecond=0)
        return account.statement(first, last, generated=generated)

    with (
        FlexService(statement, clock=clock if paced else None) as ibkr,
        _DatedVendors(account.closes(split_adjusted=False), clock) as vendors,
    ):
        for split in account.splits:
            vendors.splits.setdefault(split.stock.symbol, {})[split.day] = split.ratio
        for stock in account.stocks:
            if stock.currency == "EUR":
                vendors.closes[f"{stock.symbol}.XETRA"] = vendors.closes.pop(stock.symbol)
        yield ibkr, vendors


class WatchedStore:
    """Counts a store's calls, and can fail the nth: before it lands, or with its reply lost."""

    def __init__(self, store, fail_at=None, *, lands=False):
        self._store, self._fail_at, self._lands = store, fail_at, lands
        self.calls = []

    def __getattr__(self, name):
        def call(*arguments, **options):
            self.calls.append(name)
            failing = len(self.calls) - 1 == self._fail_at
            if self._lands or not failing:
                result = getattr(self._store, name)(*arguments, **options)
            if failing:
                raise StoreUnavailable("The store at /secret/place did not answer.")
            return result

        return call
