from django.urls import path

from models_app.assist import views

urlpatterns = [
    path("", views.overview, name="assist"),
]
