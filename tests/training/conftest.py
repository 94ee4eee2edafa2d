from tests.training.toy_fixtures import toy_bert, toy_bundle, toy_data  # noqa: F401
