"""Filters that pages share."""

from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


@register.filter
def markdown(text: str) -> SafeString:
    from markdown_it import MarkdownIt

    # This preset escapes HTML and refuses script links.
    return mark_safe(MarkdownIt("js-default").disable("image").render(text))
