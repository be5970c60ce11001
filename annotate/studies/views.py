"""The pages that list, make and show studies."""

from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.access import (
    corpora_of,
    is_researcher,
    require_member,
    require_researcher,
    schemes_of,
    studies_of,
    user_of,
)
from annotate.corpora.candidates import misfit
from annotate.feedback import errors_on
from annotate.items.blindness import reveal_statuses
from annotate.items.slots import FEWEST_SHARED_SLOTS, stranded_count
from annotate.metadata.sampling import in_words
from annotate.models import Corpus, Job, Member, Purpose, Role, Status
from annotate.paging import Page, page_of
from annotate.studies.drawing import start_draw
from annotate.studies.forms import DrawForm, NewStudyForm
from annotate.studies.searching import search
from annotate.studies.setup import create_study

ITEM_FILTERS = {
    **{status.value: Q(status=status, purpose=Purpose.REGULAR) for status in Status},
    "waiting for adjudication": Q(needs_review=True),
    "practice": Q(reference__gt="", purpose=Purpose.PRACTICE),
    "check": Q(reference__gt="", purpose=Purpose.CHECK),
    "train": Q(side="train"),
    "test": Q(side="test"),
}


def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    members = {member.study_id: member for member in Member.objects.filter(user=user)}
    rows = [
        (study, member, user.is_superuser or members[study.pk].is_researcher)
        for study in studies_of(user).order_by("-pk")
        for member in [members.get(study.pk)]
    ]
    context = {
        "rows": [row for row in rows if not row[0].is_archived],
        "archived": [study for study, _, researches in rows if study.is_archived and researches],
        "is_researcher": is_researcher(user),
        "samples": user.is_superuser and Job.objects.active().filter(kind="samples").first(),
    }
    return render(request, "studies/home.html", context)


def new_study(request: HttpRequest) -> HttpResponse:
    user = require_researcher(request)
    form = NewStudyForm(
        request.POST or None,
        initial={"corpus": request.GET.get("corpus"), "task_name": request.GET.get("scheme")},
        corpora=_usable_corpora(request),
        tasks=schemes_of(user),
    )
    if form.is_valid():
        corpus = form.chosen_corpus()
        names = ("name", "seed", "judges_per_item", "candidate_rule", "task_name")
        fields = {name: form.cleaned_data[name] for name in names}
        with errors_on(form), transaction.atomic():
            study = create_study(user, **fields)
            return redirect(_draw(study.members.get(), corpus, form) if corpus else study)
    return render(request, "studies/new.html", {"form": form})


def study(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.JUDGE)
    if not member.is_researcher:
        return redirect("label", study_id)
    found = member.study
    has_finished = Q(finished_at__isnull=False, excluded_at=None)
    all_judges = list(found.members.filter(Q(is_judging=True) | has_finished))
    judges = [each for each in all_judges if each.is_judging and each.labels_owed != 0]
    failed = found.members.filter(is_active=True, practice=Member.Practice.FAILED, quota=None)
    draws = list(found.draws.order_by("pk").prefetch_related("corpus__candidate_sets"))
    needed = found.judges_per_item
    if len(all_judges) < FEWEST_SHARED_SLOTS and any(draw.shared for draw in draws):
        needed = max(needed, FEWEST_SHARED_SLOTS)
    has_enough_judges = len(judges) >= needed
    context = {
        "member": member,
        "study": found,
        "round": found.rounds.filter(source="").latest("number"),
        "judge_count": len(all_judges),
        "failed": found.practice_count and failed.count(),
        "judges_needed": needed,
        "has_enough_judges": has_enough_judges,
        "stranded": has_enough_judges and stranded_count(found, judges),
        "draws": [(draw, found.candidates_in(draw.corpus), in_words(draw)) for draw in draws],
        "jobs": found.jobs.active().filter(parent=None),
    }
    return render(request, "studies/overview.html", context)


def items(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    found = member.study.items.filter(ITEM_FILTERS.get(request.GET.get("show", ""), Q()))
    if words := request.GET.get("q", "").replace("\0", "").strip():
        page: Page = search(request, found, words)
    else:
        page = page_of(request, found.select_related("occurrence"))
    reveal_statuses(member, page.rows)
    context = {"member": member, "page": page, "filters": list(ITEM_FILTERS)}
    return render(request, "studies/items.html", context)


def add_items(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    task = member.study.task
    corpora = [corpus for corpus in _usable_corpora(request) if not misfit(corpus, task)]
    own = member.study.draws.order_by("pk").values_list("corpus", flat=True).last()
    form = DrawForm(request.POST or None, initial={"corpus": own}, corpora=corpora)
    if form.is_valid() and (corpus := form.chosen_corpus()):
        with errors_on(form):
            return redirect(_draw(member, corpus, form))
    return render(request, "studies/add_items.html", {"member": member, "form": form})


def _usable_corpora(request: HttpRequest) -> list[Corpus]:
    ready = corpora_of(user_of(request)).filter(state=Corpus.State.READY)
    return list(ready.order_by("-pk"))


def _draw(member: Member, corpus: Corpus, form: DrawForm) -> Job:
    chosen = form.cleaned_data
    size, shared, seed = chosen["size"], chosen["shared"] or 0, chosen["seed"]
    return start_draw(member, corpus, size, shared, seed, **form.sampling.chosen())
