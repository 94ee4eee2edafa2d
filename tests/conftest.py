import ipaddress
import os
import socket

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Set before any library reads them, and inherited by every process that a test starts.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"
for name in list(os.environ):
    if name.lower().endswith("_proxy") or name.startswith(("DISCORD_", "SLACK_", "TWSS_")):
        del os.environ[name]


def _is_local(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


@pytest.fixture(autouse=True, scope="session")
def only_loopback():
    """Refuse every look-up of another machine and every connection to one."""
    connect, getaddrinfo = socket.socket.connect, socket.getaddrinfo

    def require_local(host):
        if not _is_local(host):
            raise RuntimeError(f"A test tried to reach {host}.")

    def local_connect(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            require_local(address[0])
        return connect(self, address)

    def local_getaddrinfo(host, *args, **kwargs):
        require_local(host)
        return getaddrinfo(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", local_connect)
        patch.setattr(socket, "getaddrinfo", local_getaddrinfo)
        yield


@pytest.fixture(scope="session")
def classifier():
    """The bundled models, on the CPU."""
    from classifiers.core import Classifier

    return Classifier.load(device="cpu")


@pytest.fixture(autouse=True)
def away_from_home(tmp_path_factory, monkeypatch):
    """Keep tests from the developer's own config, tokens and database."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.chdir(home)
