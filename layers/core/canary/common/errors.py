"""Failures that are told to the user: a stable code, and a message that names the cause."""

from typing import ClassVar


class CanaryError(Exception):
    """The command exits 1 with the message; the API answers `status` with the code and message."""

    status: ClassVar[int] = 500
    code: str = "failed"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        if code is not None:
            self.code = code


class BadInput(CanaryError):
    """A file or an argument that cannot be used as it is."""

    status = 400
    code = "bad_request"


class NotFound(CanaryError):
    status = 404
    code = "not_found"


class StoreUnavailable(CanaryError):
    """The store did not answer. A write may or may not have landed."""

    status = 503
    code = "store_unavailable"


class Unreadable(CanaryError):
    """Something stored is missing or damaged."""

    status = 503
    code = "unreadable"


class LostIndex(StoreUnavailable):
    """The index does not describe the store's objects, so nothing may be read or cleaned up."""

    code = "lost_index"

    def __init__(self, index: str, fault: str) -> None:
        super().__init__(
            f"{index} {fault}. Restore this store's index from a backup, or run "
            "`canary rebuild --from-originals` to recover what it can."
        )


class NewerFormat(CanaryError):
    status = 503
    code = "newer_format"

    def __init__(self, what: str, found: int, known: int) -> None:
        super().__init__(
            f"{what} has format {found}, and this version of Canary reads up to {known}. "
            "Upgrade Canary; nothing was changed."
        )
