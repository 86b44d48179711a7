from tests.browser import browser, firefox, page  # noqa: F401
