"""The real settings, with all state in a folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

# Tests never touch the servers of a real site: theirs are named by variables of their own.
for name in [name for name in os.environ if name.startswith("NOMINT_")]:
    if name != "NOMINT_REQUIRE_ALL" and not name.startswith("NOMINT_TEST_"):
        del os.environ[name]
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ[name] = os.environ.get(f"NOMINT_TEST_{name}", "")

os.environ["NOMINT_HOME"] = tempfile.mkdtemp(prefix="nomint-test-")
atexit.register(shutil.rmtree, os.environ["NOMINT_HOME"], ignore_errors=True)

from nomint_site.settings import *  # noqa: E402, F403
from nomint_site.settings import DATABASES, HOME  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, since an in-memory database locks differently between threads.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
