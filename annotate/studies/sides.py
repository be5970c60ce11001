"""Give each candidate its side, and keep each group on one, even where a table sets them."""

from collections.abc import Callable
from functools import lru_cache

from django.db.models import Q

from annotate.models import Corpus, Occurrence, Study
from nomint.errors import InputError
from nomint.evaluation.splits import side_of

REMEMBERED_GROUPS = 5000

SideRule = Callable[[str, str], str]
"""From the side that a table gave a candidate, if any, and its group, to its side as an item."""


def side_rule(study: Study) -> SideRule:
    """Making it reads all the study's corpora, so a job makes it once."""
    inherited = _inherited_sides(study)

    @lru_cache(REMEMBERED_GROUPS)
    def side(given: str, group: str) -> str:
        return given or inherited.get(group) or side_of(group, study.seed)

    return side


def _inherited_sides(study: Study) -> dict[str, str]:
    """By group, the side that a table gave it, for those of its candidates that have none."""
    occurrences = Occurrence.objects.filter(corpus__in=study.draws.values("corpus"))
    unplaced = occurrences.filter(side="").values("group")
    placed = occurrences.filter(~Q(side=""), group__in=unplaced).order_by("pk")
    return dict(placed.values_list("group", "side"))


def check_sides(study: Study, corpus: Corpus) -> None:
    """Refuse a table that would put a group across from the items that the study has of it."""
    for side in ("test", "train"):
        groups = corpus.occurrences.filter(side=side).values("group")
        across = study.items.exclude(side=side).exclude(occurrence__corpus=corpus)
        # Looking for groups reads the whole corpus, which a new study need not wait for.
        may_clash = across.exists() and groups.exists()
        if may_clash and (item := across.filter(occurrence__group__in=groups).first()):
            raise InputError(
                f"“{corpus}” puts “{item.occurrence.group}” on the {side} side, and this study "
                f"has it on the {item.side} side. Import the table again without its side column."
            )
