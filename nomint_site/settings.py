import os
from pathlib import Path

import platformdirs

HOME = Path(os.environ.get("NOMINT_HOME") or platformdirs.user_data_dir("nomint"))
SOURCE = Path(__file__).parent.parent
SECRET_KEY = os.urandom(32).hex()
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "annotate",
    "models_app",
    "nomint_site",
]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "nomint.sqlite3"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STATIC_URL = "/static/"
