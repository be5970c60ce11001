"""The kinds of job. Each app declares its own in `job_kinds.JOB_KINDS`."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal

from django.apps import apps
from django.utils.module_loading import module_has_submodule

QUEUES = ("quick", "bulk")
CLEANUP = "cleanup"


@dataclass(frozen=True)
class JobKind:
    """Functions are named by dotted path, so that only the worker that runs one imports it.

    `handler(attempt, **arguments)` does the work and returns the URL of its result. It may be
    started again after a crash. `cleanup(**arguments)` runs after a failure or a cancellation.
    """

    handler: str
    queue: Literal["quick", "bulk"] = "quick"
    cleanup: str = ""


@cache
def job_kinds() -> dict[str, JobKind]:
    kinds = {CLEANUP: JobKind("annotate.jobs.running.clean_up")}
    for app in apps.get_app_configs():
        if app.module and module_has_submodule(app.module, "job_kinds"):
            kinds |= import_module(f"{app.name}.job_kinds").JOB_KINDS
    return kinds
