"""Marks for tests of what only some systems have."""

import sys

import pytest

IS_WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="needs POSIX limits, permissions or links")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="packaging/check windows runs this")
