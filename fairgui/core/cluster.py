"""Handing a sweep's tasks to a Dask cluster. Only the user's own settings turn this on."""

import logging
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any

lazy import xgboost
lazy from distributed import Client, Event, KilledWorker, Security
lazy from distributed.client import ClosedClientError

from fairgui import __version__
from fairgui.core.errors import UserError
from fairgui.core.jobs import POLL_SECONDS, Cancelled, Progress, one_thread_a_task

SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 30

# Another version of any of these could give other figures.
_LIBRARIES = ("numpy", "scikit-learn", "imbalanced-learn", "fairlearn")
_WORK_HERE = "Check the cluster, or turn it off to work on this computer."


@dataclass(frozen=True)
class Address:
    scheduler: str
    # For TLS: the files of the authority, and of this computer's certificate and key.
    authority: str = ""
    certificate: str = ""
    key: str = ""

    @property
    def has_tls(self) -> bool:
        return bool(self.authority or self.certificate or self.key)

    @property
    def warning(self) -> str:
        how = "" if self.has_tls else ", unencrypted"
        return (
            f"Rows of your data will leave this computer{how}, for the cluster at {self.scheduler}."
        )


class Cluster:
    """It connects when the first sweep needs it, and again if the connection has been lost."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._client: Any = None
        self._connecting = threading.Lock()

    def sweep[Item, Result](
        self, task: Callable[[Item, Progress], Result], items: Sequence[Item], progress: Progress
    ) -> Iterator[tuple[int, Result]]:
        """Each item's position and result, as they finish."""
        client, name = self.connected(), f"fairgui-{uuid.uuid4().hex}"
        with self._explained(), warnings.catch_warnings(action="ignore", category=UserWarning):
            # Unlike scattered data, this is kept by the scheduler, and outlives a worker.
            shared = client.submit(_Shared(task).itself, key=name)
            futures = client.map(
                _run, [shared] * len(items), items, [name] * len(items), pure=False
            )
        waiting, looked, staffed = dict(enumerate(futures)), 0.0, time.monotonic()
        try:
            while waiting:
                progress.check()
                with self._explained():
                    done = [
                        (at, waiting.pop(at).result()) for at in list(waiting) if waiting[at].done()
                    ]
                    if not done and (now := time.monotonic()) > looked + 2:
                        looked, staffed = now, now if client.nthreads() else staffed
                yield from done
                if looked - staffed > SECONDS_WITHOUT_WORKERS:
                    raise UserError("The cluster has no workers.", _WORK_HERE)
                time.sleep(0 if done else POLL_SECONDS)
        finally:
            if waiting:
                threading.Thread(
                    target=_call_off, args=(client, name, futures), daemon=True
                ).start()

    def connected(self) -> Any:
        with self._connecting:
            if self._client is None or self._client.status != "running":
                self.close()
                self._client = self._connect()
            return self._client

    def close(self) -> None:
        if client := self._client:
            self._client = None
            with suppress(OSError):
                client.close(timeout=2)

    def _connect(self) -> Any:
        try:
            security = Security()
        except ImportError as error:
            raise UserError(
                "This copy of FairGUI cannot use a cluster.",
                "Install it with its “cluster” extra, or turn the cluster off.",
            ) from error
        address = self.address
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        # Dask refuses a malformed address, or one that needs TLS files, with these.
        with self._explained(TypeError, ValueError, RuntimeError):
            if address.has_tls:
                security = Security(
                    require_encryption=True,
                    tls_ca_file=address.authority,
                    tls_client_cert=address.certificate,
                    tls_client_key=address.key or None,
                )
            scheme = "" if "://" in address.scheduler else "tls://" if address.has_tls else "tcp://"
            client = Client(
                scheme + address.scheduler,
                security=security,
                timeout=SECONDS_TO_CONNECT,
                set_as_default=False,
            )
            theirs = client.run(_versions, on_error="return").values()
        if any(each != _versions() for each in theirs):
            client.close()
            wanted = ", ".join(f"{name} {version}" for name, version in _versions().items())
            raise UserError(
                "The cluster's workers have other software.", f"Install {wanted} on each."
            )
        return client

    @contextmanager
    def _explained(self, *others: type[Exception]) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise UserError("A task keeps killing the cluster's workers.", _WORK_HERE) from error
        except (OSError, CancelledError, ClosedClientError, *others) as error:
            raise UserError(
                f"The cluster's scheduler at {self.address.scheduler} cannot be reached.",
                "Check its address and any TLS files, or turn the cluster off to work on this "
                "computer.",
            ) from error


@dataclass(frozen=True)
class _Shared:
    """Keeps Dask from taking a task and its data apart."""

    task: Callable[..., Any]

    def itself(self) -> _Shared:
        return self


class _OnAWorker(Progress):
    """Asks the scheduler now and then whether its sweep has been called off."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._event, self._asked = Event(name), time.monotonic()

    @property
    def cancelled(self) -> bool:
        if time.monotonic() > self._asked + 0.25:
            self._asked = time.monotonic()
            if self._event.is_set():
                self.cancel()
        return super().cancelled


def _run(shared: _Shared, item: object, name: str) -> object:
    one_thread_a_task()
    with suppress(Cancelled):
        return shared.task(item, _OnAWorker(name))
    return None


def _call_off(client: Any, name: str, futures: list[Any]) -> None:
    # The scheduler may be the very thing that has gone.
    with suppress(Exception):
        Event(name, client).set()
        client.cancel(futures)


def _versions() -> dict[str, str]:
    found = {name: metadata.version(name) for name in _LIBRARIES}
    return {"fairgui": __version__, "xgboost": xgboost.__version__} | found
