"""The tasks by name, and by language."""

from nomint.compounds.task import CompoundsTask
from nomint.denotation.task import DenotationTask
from nomint.task import Task

TASKS: dict[str, Task] = {task.name: task for task in (CompoundsTask(), DenotationTask())}
LANGUAGES = {task.language: task for task in TASKS.values()}
