from django.urls import include, path

from annotate.lazy import views_of

view = views_of("annotate.releases")

of_a_study = [
    path("export/<slug:table>.<slug:extension>", view("views.export"), name="export"),
    path("releases/", view("views.releases"), name="releases"),
    path("releases/compare/", view("views.comparison"), name="release_comparison"),
    path("releases/<int:number>/", view("views.release"), name="release"),
    path("releases/<int:number>/<str:name>", view("views.release_file"), name="release_file"),
]
urlpatterns = [path("studies/<int:study_id>/", include(of_a_study))]
