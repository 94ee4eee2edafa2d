import pytest


@pytest.fixture(params=["slack-socket", "slack-http"])
def kind(request):
    return request.param
