"""Runs on a Dask cluster. Dask is an optional extra, so it is imported only when asked for."""

from __future__ import annotations

from typing import Any

WAIT_SECONDS = 10


def connect(scheduler: str, timeout: float = WAIT_SECONDS) -> Any:
    """A Dask client whose workers all run this very code. Close it when done."""
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("a scheduler needs Dask: pip install distributed") from None
    from cgplib.engine import SOURCE_KEY

    def workers_key() -> str | None:  # Nested, so it is sent whole to workers that lack cgplib.
        try:
            from cgplib import engine

            return engine.SOURCE_KEY
        except (ImportError, AttributeError):
            return None

    try:
        client = Client(scheduler, timeout=timeout, set_as_default=False)
    except (OSError, ValueError):
        raise ConnectionError(f"no Dask scheduler answers at {scheduler}") from None
    try:
        client.wait_for_workers(1, timeout=timeout)
    except TimeoutError:
        client.close()
        raise ConnectionError(f"the Dask scheduler at {scheduler} has no workers") from None
    others = sorted(worker for worker, key in client.run(workers_key).items() if key != SOURCE_KEY)
    if others:
        client.close()
        raise ValueError(
            f"the Dask worker at {others[0]} lacks cgplib or has another version of cgplib: "
            "install the same one everywhere"
        )
    return client
