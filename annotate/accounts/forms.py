"""Forms for making an account and choosing its password."""

from typing import Any

from django.contrib.auth import forms as auth
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

PASSWORD_HELP = _("At least 8 characters, and not a common password.")


class NewAccountForm(auth.UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _("Letters, digits and @ . + - _")
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].help_text = ""


class SetPasswordForm(auth.SetPasswordForm):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].help_text = ""


class ChangePasswordForm(SetPasswordForm, auth.PasswordChangeForm):
    pass
