import pytest


@pytest.fixture(params=["unix", "tcp"])
def transport(request, monkeypatch):
    monkeypatch.setenv("STORYD_TRANSPORT", request.param)
    return request.param
