"""Small exports, in the shapes that Slack, slackdump and DiscordChatExporter write."""

import csv
import io
import json
import zipfile
from datetime import UTC, datetime

MONDAY = datetime(2024, 5, 13, 12, tzinfo=UTC).timestamp()


def slack(seconds, text, user="U1", **more):
    return {"type": "message", "user": user, "text": text, "ts": f"{MONDAY + seconds:.6f}", **more}


def discord(seconds, text, user="1", is_bot=False, **more):
    return {
        "id": str(10**17 + seconds),
        "type": "Default",
        "timestamp": datetime.fromtimestamp(MONDAY + seconds, UTC).isoformat(),
        "content": text,
        "author": {"id": user, "name": f"name{user}", "isBot": is_bot},
        "embeds": [],
        **more,
    }


def discord_file(messages, **channel):
    own = {"id": "10", "type": "GuildTextChat", "categoryId": "9", "category": "Chat"}
    return {
        "guild": {"id": "5", "name": "Club"},
        "channel": {**own, "name": "general", **channel},
        "messages": messages,
        "messageCount": len(messages),
    }


def discord_csv(rows, separator=","):
    """Each row is an author's id, a date and a text."""
    saved = io.StringIO()
    saved.write(separator.join(["AuthorID", "Author", "Date", "Content", "Attachments\n"]))
    writer = csv.writer(saved, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([user, f"name{user}", date, text, ""] for user, date, text in rows)
    return saved.getvalue()


def save(path, files):
    """Write a folder, or an archive if the path ends in .zip."""
    texts = {name: it if isinstance(it, str) else json.dumps(it) for name, it in files.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in texts.items():
                archive.writestr(name, text)
        return path
    for name, text in texts.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8", newline="")
    return path
