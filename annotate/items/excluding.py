"""Take a judge's labels out of agreement and gold, and put them back.

The labels are kept, with the standing `excluded`. Whatever counts labels asks for the standing
`counted` or for `in_agreement`, so nothing else has to know who is excluded.
"""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, F, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotate.bulk import batches, id_list, insert_rows, unindexed
from annotate.items.counts import Tally, locked
from annotate.items.slots import refit_all, set_judging
from annotate.models import AgreementFigures, ExcludedVote, Item, Judgment, Member, Standing
from nomint.errors import InputError


@dataclass
class Moved:
    """What an exclusion, or undoing one, did."""

    labels: int = 0
    # Labels that stay out after all, because other judges have filled their slots.
    replaced: int = 0
    # Items on which an adjudicator has ruled. The ruling stands.
    decided: int = 0


def exclude(member: Member, reason: str = "") -> Moved:
    """Their slots open for other judges, and they are handed nothing more."""
    with locked(member.study_id) as tally:
        member.refresh_from_db()
        if member.excluded_at:
            raise InputError(f"{member.name} is excluded already.")
        member.excluded_at, member.exclusion_reason = timezone.now(), " ".join(reason.split())
        member.save(update_fields=["excluded_at", "exclusion_reason"])
        set_judging(tally, member, False)
        moved, item_ids = _labels_of(member, Standing.COUNTED)
        _take_out(member)
        _settle_again(tally, item_ids)
        return moved


def undo_exclusion(member: Member) -> Moved:
    """A label whose slot another judge has filled meanwhile becomes surplus."""
    with locked(member.study_id) as tally:
        member.refresh_from_db()
        if not member.excluded_at:
            raise InputError(f"{member.name} is not excluded.")
        member.excluded_at, member.exclusion_reason = None, ""
        member.save(update_fields=["excluded_at", "exclusion_reason"])
        moved, item_ids = _labels_of(member, Standing.EXCLUDED)
        moved.replaced = _put_back(member, tally.study.judges_per_item)
        _settle_again(tally, item_ids)
        user = member.user
        # Researchers, and the site's admins, choose for themselves whether to judge.
        is_judge = user and user.is_active and not (user.is_superuser or member.is_researcher)
        if is_judge and member.is_active and member.practice != Member.Practice.FAILED:
            set_judging(tally, member, True)
        return moved


def _labels_of(member: Member, standing: Standing) -> tuple[Moved, list[int]]:
    """How many they have of this standing, and the ids of the items."""
    own = member.judgments.filter(standing=standing)
    decisions = dict(own.values_list("item", "item__decision"))
    decided = sum(decision is not None for decision in decisions.values())
    return Moved(labels=own.filter(is_current=True).count(), decided=decided), sorted(decisions)


def _take_out(member: Member) -> None:
    own = member.judgments.filter(standing=Standing.COUNTED)
    rows = own.values("in_agreement", judgment_id=F("pk"), other_votes=_other_votes(member))
    insert_rows(ExcludedVote, [dict(row) for row in rows])
    own.update(standing=Standing.EXCLUDED, in_agreement=False)


def _put_back(member: Member, judges_per_item: int) -> int:
    """Returns how many of their current labels stay out."""
    kept = ExcludedVote.objects.filter(judgment__member=member)
    rows = kept.annotate(others=_other_votes(member, "judgment__")).values_list(
        "pk",
        "judgment__is_current",
        "judgment__item__is_shared",
        "in_agreement",
        "other_votes",
        "others",
    )
    alike, replaced = defaultdict(list), 0
    for pk, is_current, is_shared, in_agreement, others_before, others in rows:
        # An item can have more votes than the study now asks for, and then gets as many back.
        if is_shared or others < judges_per_item or others <= others_before:
            alike[Standing.COUNTED, in_agreement].append(pk)
        else:
            alike[Standing.SURPLUS, False].append(pk)
            replaced += is_current
    for (standing, in_agreement), ids in alike.items():
        own = Judgment.objects.filter(pk__in=id_list(ids))
        own.update(standing=standing, in_agreement=in_agreement)
    kept.delete()
    return replaced


def _other_votes(member: Member, path: str = "") -> Coalesce:
    """For a judgment: how many votes its item has from other judges in that round."""
    item, round_ = OuterRef(f"{path}item"), OuterRef(f"{path}round")
    in_round = Judgment.objects.filter(unindexed("round", round_), item=item)
    votes = in_round.filter(is_current=True, standing=Standing.COUNTED).exclude(member=member)
    return Coalesce(Subquery(votes.values("item").annotate(count=Count("pk")).values("count")), 0)


def _settle_again(tally: Tally, item_ids: list[int]) -> None:
    for batch in batches(item_ids):
        items = Item.objects.filter(pk__in=id_list(batch))
        items.update(version=F("version") + 1)
        refit_all(tally, items)
    # A large study would go on showing these until a worker had measured it again.
    AgreementFigures.objects.filter(study=tally.study_id).delete()
    tally.changes["revision"] += 1
