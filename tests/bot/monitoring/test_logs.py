import json
import logging

from bot.monitoring.logs import SafeFormatter


def test_fields_are_structured(caplog):
    logging.getLogger("bot.engine").warning("acted", extra={"server": "slack:T1\nforged"})
    [record] = caplog.records
    assert json.loads(SafeFormatter(as_json=True).format(record))["server"] == "slack:T1\nforged"
    assert SafeFormatter(as_json=False).format(record).endswith(r'acted server="slack:T1\nforged"')


def test_exceptions_and_other_libraries_cannot_leak_text_or_tokens(caplog):
    secret = "xoxb-" + "private words"
    try:
        raise KeyError(secret)
    except KeyError:
        logging.getLogger("bot.engine").exception("failed")
    logging.getLogger("some_sdk").error("payload: %s", secret)
    logging.getLogger("some_sdk").error(f"payload: {secret}", extra={"body": secret})
    for as_json in (False, True):
        lines = [SafeFormatter(as_json).format(record) for record in caplog.records]
        assert len(lines) == 3 and "KeyError" in lines[0] and "test_logs.py" in lines[0]
        assert "private" not in "".join(lines)
