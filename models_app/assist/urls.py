from django.urls import include, path

from annotate.lazy import views_of

view = views_of("models_app.assist")

of_annotation = [
    path("", view("concordance.sentences"), name="annotation"),
    path("lemmas/", view("concordance.lemmas"), name="annotation_lemmas"),
    path("export.<slug:format>", view("concordance.export"), name="annotation_export"),
    path("offer/", view("concordance.offer"), name="annotation_offer"),
    path("delete/", view("concordance.delete"), name="annotation_delete"),
]

urlpatterns = [
    path("", view("views.overview"), name="assist"),
    path("doubts/", view("doubts.doubts"), name="doubts"),
    path("annotations/<int:annotation_id>/", include(of_annotation)),
]
