from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.access import corpora_of, owns, require_owner, require_researcher, studies_of, user_of
from annotate.corpora.forms import CorpusForm, UploadForm
from annotate.corpora.importing import start_deletion, start_import
from annotate.corpora.uploads import preview, stage_and_check
from annotate.feedback import errors_as_messages, errors_on
from annotate.models import Corpus, Job, Role
from annotate.paging import page_of
from nomint.tasks import TASKS


def corpora(request: HttpRequest) -> HttpResponse:
    found = corpora_of(require_researcher(request)).order_by("-pk")
    return render(request, "corpora/list.html", {"corpora": found})


def upload(request: HttpRequest) -> HttpResponse:
    user = require_researcher(request)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with errors_on(form):
            files, nouns = form.cleaned_data["files"], form.cleaned_data["nouns"]
            return redirect(stage_and_check(user, files, nouns))
    return render(request, "corpora/upload.html", {"form": form})


def corpus(request: HttpRequest, corpus_id: int) -> HttpResponse:
    found = _corpus(request, corpus_id)
    if found.state == Corpus.State.PREVIEW:
        return _confirm(request, found)
    if found.state == Corpus.State.IMPORTING:
        job = Job.objects.filter(kind="import", arguments__corpus_id=found.pk).last()
        return redirect(job or "jobs")

    form = CorpusForm(request.POST or None, instance=found)
    if request.method == "POST":
        require_owner(request, found)
        if form.is_valid():
            form.save(commit=False).save(update_fields=form.Meta.fields)
            return redirect(found)
    context = {
        "corpus": found,
        "form": form,
        "is_owner": owns(user_of(request), found.owner_id),
        "page": page_of(request, found.occurrences.all()),
        "studies": studies_of(user_of(request), Role.RESEARCHER)
        .filter(draws__corpus=found)
        .distinct(),
    }
    return render(request, "corpora/corpus.html", context)


def _confirm(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    chosen = request.POST.get("task_name") or request.GET.get("task_name")
    if chosen in TASKS:
        corpus.task_name = str(chosen)
    form = CorpusForm(request.POST or None, instance=corpus)
    if form.is_valid():
        with errors_on(form):
            return redirect(start_import(corpus))
    context = {"corpus": corpus, "form": form, "tasks": TASKS.values()}
    with errors_as_messages(request):
        context["preview"] = preview(corpus)
    return render(request, "corpora/preview.html", context)


@require_POST
def delete(request: HttpRequest, corpus_id: int) -> HttpResponse:
    found = _corpus(request, corpus_id)
    require_owner(request, found)
    with errors_as_messages(request):
        start_deletion(found)
        messages.success(request, f"“{found}” is deleted.")
    return redirect("corpora")


def _corpus(request: HttpRequest, corpus_id: int) -> Corpus:
    return get_object_or_404(corpora_of(require_researcher(request)), pk=corpus_id)
