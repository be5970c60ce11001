"""The real settings, with all state in a folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["NOMINT_HOME"] = tempfile.mkdtemp(prefix="nomint-test-")
atexit.register(shutil.rmtree, os.environ["NOMINT_HOME"], ignore_errors=True)

from nomint_site.settings import *  # noqa: E402, F403
