from django.urls import path

from annotate.api import pages
from annotate.api.routes import routes

STUDY = "studies/<int:study_id>/"

urlpatterns = [
    path("tokens/", pages.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", pages.revoke, name="revoke_token"),
    path("api/", pages.reference, name="api_reference"),
    *routes(
        "annotate.api",
        {
            "schema/": "schema.Schema",
            "me/": "people.Me",
            "memberships/": "people.Memberships",
            "tasks/": "studies.Tasks",
            "corpora/": "corpora.Corpora",
            "corpora/<int:corpus_id>/": "corpora.OneCorpus",
            "jobs/": "jobs.Jobs",
            "jobs/<int:job_id>/": "jobs.OneJob",
            "jobs/<int:job_id>/cancel/": "jobs.CancelJob",
            "jobs/<int:job_id>/retry/": "jobs.RetryJob",
            "studies/": "studies.Studies",
            STUDY: "studies.OneStudy",
            STUDY + "draws/": "studies.Draws",
            STUDY + "invitations/": "people.Invitations",
            STUDY + "members/": "people.Members",
            STUDY + "judging/": "people.Judging",
            STUDY + "guidelines/": "judging.CurrentGuidelines",
            STUDY + "queue/": "judging.Queue",
            STUDY + "judgments/": "judging.Judgments",
            STUDY + "items/": "items.Items",
            STUDY + "items/<int:item_id>/": "items.OneItem",
            STUDY + "items/<int:item_id>/decisions/": "items.Decisions",
            STUDY + "agreement/": "agreement.Agreement",
            STUDY + "export/<slug:table>.<slug:extension>": "releases.Export",
            STUDY + "releases/": "releases.Releases",
            STUDY + "releases/<int:number>/": "releases.OneRelease",
            STUDY + "releases/<int:number>/files/<str:name>": "releases.ReleaseFile",
            STUDY + "releases/<int:number>/changes/<int:before>/": "releases.Changes",
        },
    ),
]
