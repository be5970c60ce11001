"""Ask a language model for labels: ten items as a trial, and then the rest.

An item's row is written before its request is sent, and an item with a row is never sent again
unasked. So no crash, retry or second worker pays for it twice.
"""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import Avg, Count, Exists, Max, OuterRef, Q, QuerySet, Sum
from django.http import HttpRequest

from annotate.confirming import confirm
from annotate.items.counts import locked
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.model_judges import endpoint
from annotate.model_judges.prompts import label_in, prompt_for, question_for
from annotate.model_judges.storing import add_model_judge
from annotate.models import Item, Job, Judgment, Member, ModelJudge, ModelLabel
from annotate.models.items import ONLY_AN_ID
from nomint.errors import InputError

if TYPE_CHECKING:
    from openai import OpenAI

KIND = "ask_language_model"
TRIAL_ITEMS = 10
USUAL_REPLY_LIMIT = 200
SCOPES = {
    "labelled": "The items that have gold or a judge's label",
    "all": "All the study's items",
    "failed": "The items that got no reply",
}
UNANSWERED = "It was sent, and no reply has been stored."
# After this long the job goes to the back of the queue, so that imports and runs get their turn.
TURN_SECONDS = 20
ITEMS_A_TURN = 500
# While the endpoint is busy and does not say for how long.
PAUSES = (1, 2, 4, 8, 16, 32)
LONGEST_PAUSE = 300
MOST_FAILURES_IN_A_ROW = 3
KEPT = "The replies so far are kept, and a retry goes on from there."


@dataclass(frozen=True)
class Usage:
    labelled: int
    unusable: int
    failed: int
    prompt_tokens: int | None
    reply_tokens: int | None
    tokens_an_item: float | None
    """None where the endpoint has reported no counts."""

    @property
    def replies(self) -> int:
        return self.labelled + self.unusable

    def tokens_for(self, items: int) -> int | None:
        return None if self.tokens_an_item is None else round(self.tokens_an_item * items)


def usage_of(judge: ModelJudge) -> Usage:
    found = judge.labels.aggregate(
        labelled=Count("pk", filter=~Q(label="")),
        unusable=Count("pk", filter=Q(label="", failure="")),
        failed=Count("pk", filter=~Q(failure="")),
        prompts=Sum("prompt_tokens"),
        replies=Sum("reply_tokens"),
        mean=Avg("prompt_tokens") + Avg("reply_tokens"),
    )
    names = ("labelled", "unusable", "failed", "prompts", "replies", "mean")
    return Usage(*(found[name] for name in names))


def items_left(judge: ModelJudge, scope: str) -> QuerySet[Item]:
    """Those that asking with this scope would send."""
    items = judge.study.items.regular().exclude(ONLY_AN_ID)
    asked = judge.labels.filter(item=OuterRef("pk"))
    if scope == "failed":
        return items.filter(Exists(asked.exclude(failure="")))
    if scope == "labelled":
        votes = Judgment.objects.filter(item=OuterRef("pk"), in_agreement=True)
        items = items.filter(~Q(gold="") | Exists(votes))
    return items.filter(~Exists(asked))


def start_trial(
    member: Member,
    model: str,
    language: str = "",
    temperature: float | None = 0,
    reply_limit: int = USUAL_REPLY_LIMIT,
    uses_schema: bool = True,
) -> ModelJudge:
    """The same model, prompt and settings give the same model judge, with the replies it has."""
    endpoint.check_allowed(model)
    with locked(member.study_id) as tally:
        study = tally.study
        guidelines = study.current_guidelines()
        if language and language not in guidelines.pages:
            raise InputError(f"The guidelines are in: {', '.join(guidelines.pages)}.")
        request = {
            "model": model,
            "prompt": prompt_for(study.task, guidelines.page(language or study.task.language)),
            "task_name": study.task_name,
            "temperature": temperature,
            "reply_limit": reply_limit,
            "uses_schema": uses_schema,
        }
        judge = study.model_judges.ready().filter(**request).first() or add_model_judge(
            study,
            model,
            ModelJudge.Origin.LANGUAGE_MODEL,
            source=f"Model-labelled by {model}, at {endpoint.host()}.",
            user=member.user,
            guidelines_version=guidelines.version,
            **request,
        )
        if not _is_asking(judge) and judge.labels.count() < TRIAL_ITEMS:
            if not (judge.labels.exists() or items_left(judge, "all").exists()):
                raise InputError("The study has no items to ask about.")
            _enqueue(member, judge, f"Try {judge} on {TRIAL_ITEMS} items", "trial")
        return judge


def cost_of(judge: ModelJudge, scope: str) -> list[str]:
    """What `start_asking` would do, in words. Raises InputError where it would refuse."""
    if not judge.is_language_model:
        raise InputError("Only a language model can be asked for more labels.")
    endpoint.check_allowed(judge.model)
    if _is_asking(judge):
        raise InputError("It is still being asked. Wait for that job, or cancel it.")
    usage, items = usage_of(judge), items_left(judge, scope).count()
    if not usage.replies and scope != "failed":
        raise InputError("Its trial has had no reply yet. Try it again first.")
    if not items:
        raise InputError("There are no such items left to ask about.")
    tokens = usage.tokens_for(items)
    return [
        f"This sends {items:,} of the study's items, with their sentences, to {endpoint.host()}.",
        f"That should take about {tokens:,} tokens." if tokens else "",
        "The endpoint may have charged for them once already." if scope == "failed" else "",
    ]


def confirm_asking(request: HttpRequest, member: Member, judge: ModelJudge, scope: str) -> Job:
    """Starts only once they have agreed to the cost."""
    confirm(request, f"Ask {judge}", *cost_of(judge, scope))
    return start_asking(member, judge, scope)


def start_asking(member: Member, judge: ModelJudge, scope: str) -> Job:
    with locked(member.study_id):
        judge.refresh_from_db()
        cost_of(judge, scope)
        return _enqueue(member, judge, f"Ask {judge}", scope)


def _is_asking(judge: ModelJudge) -> bool:
    return bool(judge.job and judge.job.is_active)


def _enqueue(member: Member, judge: ModelJudge, title: str, scope: str) -> Job:
    # Items that are drawn later were not in the estimate.
    last = member.study.items.aggregate(last=Max("pk", default=0))["last"]
    arguments = {"judge_id": judge.pk, "scope": scope, "last_item": last}
    if scope == "failed":
        # An item that fails again gets a later row, and so is not sent a third time.
        arguments["last_row"] = judge.labels.aggregate(last=Max("pk"))["last"]
    judge.job = enqueue(KIND, title, arguments, user=member.user, study=member.study)
    judge.save(update_fields=["job"])
    return judge.job


def ask_language_model(
    attempt: Attempt,
    judge_id: int,
    scope: str,
    last_item: int,
    last_row: int = 0,
    done: int = 0,
    failures: int = 0,
) -> str:
    """One turn. `done` and `failures` are carried over from the turn before."""
    judge = ModelJudge.objects.ready().select_related("study").filter(pk=judge_id).first()
    if judge is None:
        raise InputError("This model judge has been removed.")
    items, left = _due(judge, scope, last_item, last_row)
    total, turn_ends = done + left, time.monotonic() + TURN_SECONDS
    with endpoint.connected(judge.model) as client:
        for item in items:
            attempt.progress(done / total, f"{done:,} of {total:,} items")
            started = time.monotonic()
            failure = _ask(attempt, client, judge, item, last_row)
            done, failures = done + 1, failures + 1 if failure else 0
            if failures == MOST_FAILURES_IN_A_ROW:
                raise InputError(f"{failures} requests in a row failed. {failure} {KEPT}")
            _pause(attempt, started + 60 / settings.LLM_PER_MINUTE - time.monotonic())
            if time.monotonic() > turn_ends:
                break
    if done < total:
        arguments = attempt.job.arguments | {"done": done, "failures": failures}
        attempt.spawn(KIND, attempt.job.title, [], then=(KIND, arguments))
    return judge.get_absolute_url()


def _due(judge: ModelJudge, scope: str, last_item: int, last_row: int) -> tuple[list[Item], int]:
    """This turn's items, and how many are left in all."""
    items = items_left(judge, scope).filter(pk__lte=last_item).select_related("occurrence")
    if scope == "trial":
        # The training side first, so that guidelines are not rewritten to suit the test side.
        wanted = max(0, TRIAL_ITEMS - judge.labels.count())
        trial = list(items.order_by("-side", "position")[:wanted])
        return trial, len(trial)
    if scope == "failed":
        items = items.filter(pk__in=judge.labels.filter(pk__lte=last_row).values("item"))
    return list(items.order_by("position")[:ITEMS_A_TURN]), items.count()


def _ask(attempt: Attempt, client: "OpenAI", judge: ModelJudge, item: Item, last_row: int) -> str:
    """Returns why there was no reply, if there was none."""
    question = question_for(judge.task, item.occurrence)
    pauses = iter(PAUSES)
    while row_id := _claim(attempt, judge, item, question, last_row):
        row = judge.labels.filter(pk=row_id)
        # These writes need no lease: a reply that was paid for is kept even after a cancellation.
        try:
            reply = endpoint.send(client, judge, question)
        except endpoint.NoReply as failure:
            row.update(failure=str(failure))
            return str(failure)
        except InputError:
            row.delete()
            raise
        except endpoint.Busy as busy:
            row.delete()
            pause = next(pauses, None)
            if pause is None or (busy.seconds or 0) > LONGEST_PAUSE:
                raise InputError(f"{busy} {KEPT}") from None
            _pause(attempt, max(pause, busy.seconds or 0), f"{busy} Waiting to try again.")
        else:
            row.update(
                label=label_in(
                    judge.task, item.occurrence.example(), reply.text, reply.is_cut_short
                ),
                reply=reply.text,
                failure="",
                answered_by=reply.model,
                prompt_tokens=reply.prompt_tokens,
                reply_tokens=reply.reply_tokens,
            )
            break
    return ""


def _claim(attempt: Attempt, judge: ModelJudge, item: Item, question: str, last_row: int) -> int:
    """The id of the item's new row, or 0 if the item has been asked about or removed meanwhile."""
    with attempt.commit(), locked(judge.study_id):
        if not Item.objects.filter(pk=item.pk).exists():
            return 0
        judge.labels.filter(item=item, pk__lte=last_row).exclude(failure="").delete()
        fields = {"question": question, "failure": UNANSWERED}
        row, is_new = ModelLabel.objects.get_or_create(judge=judge, item=item, defaults=fields)
    return row.pk if is_new else 0


def _pause(attempt: Attempt, seconds: float, message: str = "") -> None:
    """In short steps, so that a cancellation is noticed."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        attempt.progress(attempt.job.progress, message)
        time.sleep(min(left, 0.5))
