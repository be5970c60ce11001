from django.urls import path

from annotate.lazy import views_of

view = views_of("annotate.corpora")

urlpatterns = [
    path("corpora/", view("views.corpora"), name="corpora"),
    path("corpora/new/", view("views.upload"), name="upload_corpus"),
    path("corpora/<int:corpus_id>/", view("views.corpus"), name="corpus"),
    path("corpora/<int:corpus_id>/delete/", view("views.delete"), name="delete_corpus"),
]
