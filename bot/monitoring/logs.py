"""Structured logs that cannot hold a token or a member's words."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

from bot.config import LogConfig

_OURS = ("bot", "classifiers")
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class SafeFormatter(logging.Formatter):
    """Writes an event and its fields, as JSON or as `key=value`."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        """Leave out exceptions' messages and other libraries' values, which can quote a payload."""
        fields: dict[str, object] = {}
        if record.name.partition(".")[0] in _OURS:
            event = record.getMessage()
            fields |= {key: value for key, value in vars(record).items() if key not in _STANDARD}
        else:
            # Without arguments, the values may have been formatted into the message already.
            event = str(record.msg) if record.args else f"report from {record.funcName}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-5:]
            fields["error"] = type(error).__name__
            fields["trace"] = " > ".join(f"{Path(f.filename).name}:{f.lineno}" for f in frames)
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
        if self._as_json:
            return json.dumps(head | {"event": event} | fields, default=str)
        pairs = (f"{k}={json.dumps(v, default=str, ensure_ascii=False)}" for k, v in fields.items())
        return " ".join([*head.values(), event, *pairs])


def configure_logging(config: LogConfig) -> None:
    """Send the log to standard error; other libraries only get to warn."""
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter(as_json=config.format == "json"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(config.level.upper())
