"""How long the server keeps a visit, and how a tab gets it back: by a secret that only it holds."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from lrcore import limits
from lrcore.dashboard import ledger, server
from lrcore.dashboard.visit import Visit

_SWEEP_SECONDS = 10  # longer than a reload takes, and than a browser needs to start a download
_VISIT_BYTES = 2 * limits.MB  # the results and charts of even a small table


@dataclass(eq=False)
class Stay:
    """A visit, and the one Streamlit session that may use it."""

    visit: Visit
    session: str
    secret: str = field(default_factory=secrets.token_urlsafe)
    left_at: float | None = None


class Register:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stays: dict[str, Stay] = {}
        self._sweeper = threading.Thread(target=self._sweep_forever, daemon=True)

    def admit(self, visit: Visit, session: str) -> Stay:
        stay = Stay(visit, session)
        ledger.shared.hold(visit, _VISIT_BYTES)
        with self._lock:
            self._stays[stay.secret] = stay
            if self._sweeper.ident is None:
                self._sweeper.start()
        return stay

    def claim(self, secret: str, session: str) -> Stay | None:
        """The visit with this secret, or a copy of it if this is a duplicate of its tab."""
        with self._lock:
            if (stay := self._stays.get(secret)) is None:
                return None
            ledger.shared.withdraw(stay.visit)
            if stay.visit.is_released:
                return None
            if stay.session == session or not server.is_connected(stay.session):
                if stay.session != session:
                    server.close(stay.session)
                stay.session, stay.left_at = session, None
                return stay
            copy = stay.visit.copy()
        return self.admit(copy, session)

    def forget(self, visit: Visit) -> None:
        """Its files go from the copies that share them too."""
        files = visit.files
        with self._lock:
            for stay in self._stays.values():
                stay.visit.forget(files)
            visit.release()
        ledger.clear_up()
        server.age_downloads()

    def sweep(self, now: float) -> None:
        with self._lock:
            before = len(self._stays)
            for stay in list(self._stays.values()):
                self._review(stay, now)
            has_released = len(self._stays) < before
        ledger.shared.make_room(0)  # small tables are never refused, and they add up
        server.age_downloads()
        if has_released:
            ledger.clear_up()

    def _review(self, stay: Stay, now: float) -> None:
        visit = stay.visit
        if server.is_connected(stay.session) and not visit.is_released:
            stay.left_at = None
        elif stay.left_at is None:
            stay.left_at = now
        else:
            server.close(stay.session)
            if visit.is_released or now - stay.left_at >= limits.keep_seconds():
                visit.release()
                del self._stays[stay.secret]
            else:
                ledger.shared.offer(visit, visit.nbytes, first=not visit.files)

    def _sweep_forever(self) -> None:
        while True:
            time.sleep(min(_SWEEP_SECONDS, limits.keep_seconds() / 2))
            self.sweep(time.monotonic())


shared = Register()
