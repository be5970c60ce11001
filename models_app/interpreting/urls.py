from django.urls import path

from annotate.api.routes import routes
from annotate.lazy import views_of

view = views_of("models_app.interpreting")

urlpatterns = [
    path("interpret/", view("views.interpret_page"), name="interpret"),
    *routes("models_app.interpreting", {"interpret/": "api.Interpret"}),
]
