from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from annotate.accounts import links, views

urlpatterns = [
    path("login/", views.LoginView.as_view(), name="login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("password/", views.ChangePasswordView.as_view(), name="password_change"),
    path(f"{links.PREFIX}<slug:token>/", views.follow_link, name="account_link"),
    path("people/", views.people_list, name="people"),
    path("people/<int:person_id>/", views.person_page, name="person"),
]
