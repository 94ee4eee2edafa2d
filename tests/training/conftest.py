"""Fixtures over the toy world."""

import pytest

from tests.training import toy_world


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    return toy_world.write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def toy_bert(tmp_path_factory):
    return toy_world.write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def toy_bundle(toy_data, toy_bert, tmp_path_factory):
    return toy_world.write_bundle(toy_data, toy_bert, tmp_path_factory.mktemp("bundle"))
