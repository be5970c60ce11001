"""Filters that pages share."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, gettext

from nomint.task import Task

register = template.Library()

MOST_AT_A_GLANCE = 9


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


@register.filter
def along(share: float, lowest: float) -> str:
    """Its place on an axis that runs from `lowest` to 1, as an SVG length."""
    return percent((share - lowest) / (1 - lowest))


@register.filter
def minutes(seconds: int) -> str:
    return f"{seconds // 60:,} min {seconds % 60:02} s"


@register.filter
def label_title(name: str, task: Task) -> str:
    """What a judge sees a label called, in their language."""
    label = next((label for label in task.labels if label.name == name), None)
    return label.translations.get(get_language() or "", name) if label else name


@register.filter
def needs_finder(choices: Sequence[Any]) -> bool:
    """Whether there is a field in which to find one by typing. Each has a `key`."""
    return len(choices) > MOST_AT_A_GLANCE or not all(choice.key for choice in choices)


@register.filter
def flag_title(task: Task) -> str:
    if task.scheme.based_on == "denotation" and task.flag == "nominal":
        return gettext("Part of a nominal lexicalization")
    return " / ".join(dict.fromkeys(label.flag for label in task.labels if label.flag))


@register.filter
def value_of(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping[key]


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """For a mapping by label. A template's `.items` would find a label called “items”."""
    return list(mapping.items())


@register.filter
def markdown(text: str) -> SafeString:
    from markdown_it import MarkdownIt

    # This preset escapes HTML and refuses script links.
    return mark_safe(MarkdownIt("js-default").disable("image").render(text))
