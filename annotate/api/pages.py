"""The page where people make and revoke tokens, and the API's reference."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotate.access import user_of
from annotate.api.tokens import new_token


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        secret = new_token(user, form.cleaned_data["name"])
        form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "api_tokens": user.api_tokens.order_by("-pk"),
        "address": request.build_absolute_uri("/api/"),
    }
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(user_of(request).api_tokens, pk=token_id)
    token.delete()
    messages.success(request, _("“{}” no longer works.").format(token.name))
    return redirect("tokens")


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    from annotate.api.reference import sections

    return render(request, "api/reference.html", {"sections": sections()})
