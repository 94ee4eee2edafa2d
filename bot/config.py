"""The config file and the environment, as frozen, validated types."""

import difflib
import os
import re
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import platformdirs
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from bot.settings import values
from bot.settings.scopes import Settings
from classifiers.errors import UserError

if TYPE_CHECKING:
    from classifiers.core import Classifier

APP = "twss-bot"
MAX_FILE_CHARS = 100_000

# tomllib takes memory in the square of a dotted key's length.
_DEEP_KEY = re.compile(r"""^[ \t\[]*+(?:[\w"' \t-]++\.){100}""", re.MULTILINE)


def _typed(parse: Callable[[str], object]) -> BeforeValidator:
    """Accept in the file whatever the slash command accepts."""
    return BeforeValidator(lambda value: value if value is None else parse(str(value)))


def _device(text: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", text.lower()):
        raise ValueError("a device is auto, cpu, cuda, cuda:N or mps")
    return text.lower()


def _wordings(value: object) -> str | tuple[str, ...]:
    """Read one reply or a list of them."""
    if not isinstance(value, list | tuple):
        return values.parse_reply(str(value))
    if not 1 <= len(value) <= values.MAX_WORDINGS or not all(isinstance(v, str) for v in value):
        raise ValueError(f"a list of replies holds 1 to {values.MAX_WORDINGS} strings")
    return tuple(map(values.parse_reply, value))


def _unquoted(token: str) -> str | None:
    """Remove the quotes that Docker's env files and Windows' `set` leave around a value."""
    return token.strip().strip("\"'“”‘’").strip() or None


Token = Annotated[SecretStr | None, _typed(_unquoted)]
Port = Annotated[int, Field(ge=0, le=65_535)]
Threshold = Annotated[values.Threshold, _typed(values.parse_threshold)]
WebUrl = Annotated[str, Field(pattern=r"^https?://")]


class Section(BaseModel):
    """A table of the config file."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class TwssConfig(Section):
    """The joke detector."""

    model: str = "default"
    threshold: Threshold = "normal"


class SarcasmConfig(Section):
    """The sarcasm detector."""

    model: str | None = None
    threshold: Threshold = "normal"


class DefaultsConfig(Section):
    """What a server gets until its admins say otherwise."""

    enabled: Literal["none", "jokes", "sarcasm", "both"] = "none"
    cooldown: Annotated[int, _typed(values.parse_duration)] = 300
    cap: Annotated[int | None, _typed(values.parse_cap)] = 20
    mode: values.Mode = values.Mode.REPLY
    audience: values.Audience = values.Audience.EVERYONE
    reply: Annotated[str | tuple[str, ...], BeforeValidator(_wordings)] = "That's what she said"
    hush_allowed: bool = True


class FeedbackConfig(Section):
    """Which emoji are votes: the emoji itself, a Slack name or a Discord custom emoji's id."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    up: tuple[str, ...] = ("👍", "😂", "🤣", "😆")
    down: tuple[str, ...] = ("👎", "😬", "🙄")
    seed: bool = True


class DiscordConfig(Section):
    """Discord. The addresses are for proxies and tests."""

    api_url: WebUrl = "https://discord.com/api/v10"
    gateway_url: Annotated[str, Field(pattern=r"^wss?://")] = "wss://gateway.discord.gg/"
    training_permitted: bool = False
    shard_count: Annotated[int, Field(ge=1)] | None = None
    shards: tuple[int, int] | None = None
    """The first and last shard that this process runs."""

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if self.shards and not 0 <= self.shards[0] <= self.shards[1] < (self.shard_count or 0):
            raise ValueError("shards is [first, last], counted from 0 and below shard_count")
        return self

    @property
    def shard_ids(self) -> list[int] | None:
        """The shards that this process runs, or None for all of them."""
        return list(range(self.shards[0], self.shards[1] + 1)) if self.shards else None


class SlackConfig(Section):
    """Slack. The host and port matter only in `http` mode."""

    mode: Literal["socket", "http"] = "socket"
    host: str = "127.0.0.1"
    port: Port = 3000
    api_url: WebUrl = "https://slack.com/api/"


class RetrainConfig(Section):
    """Retraining and automatic tuning inside `run`; zero hours means never."""

    every_hours: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 24


class MetricsConfig(Section):
    """The listener for `/health` and `/metrics`."""

    enabled: bool = False
    host: str = "127.0.0.1"
    port: Port = 9464


class LogConfig(Section):
    """The log, which goes to standard error."""

    level: Literal["debug", "info", "warning", "error"] = "info"
    format: Literal["text", "json"] = "text"


class Config(BaseSettings):
    """Everything but the secrets. A variable like `TWSS_BOT_SLACK__PORT` overrides the file."""

    model_config = SettingsConfigDict(
        frozen=True, env_prefix="TWSS_BOT_", env_nested_delimiter="__", env_ignore_empty=True
    )

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path(APP))
    database: str | None = Field(default=None, repr=False)
    device: Annotated[str, _typed(_device)] = "auto"
    retention_days: Annotated[int, Field(ge=7)] = 180
    twss: TwssConfig = TwssConfig()
    sarcasm: SarcasmConfig = SarcasmConfig()
    defaults: DefaultsConfig = DefaultsConfig()
    feedback: FeedbackConfig = FeedbackConfig()
    discord: DiscordConfig = DiscordConfig()
    slack: SlackConfig = SlackConfig()
    retrain: RetrainConfig = RetrainConfig()
    metrics: MetricsConfig = MetricsConfig()
    log: LogConfig = LogConfig()

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, **sources: Any) -> Any:  # type: ignore[override]
        """Let the environment win over the file."""
        return sources["env_settings"], sources["init_settings"]

    @property
    def database_location(self) -> str:
        """An SQLite file's path, or a database URL."""
        return self.database or str(self.data_dir / "twss-bot.db")

    def default_settings(self) -> Settings:
        """Return what holds where no admin has set anything."""
        return Settings(
            twss=self.defaults.enabled in ("jokes", "both"),
            sarcasm=self.defaults.enabled in ("sarcasm", "both"),
            twss_threshold=self.twss.threshold,
            sarcasm_threshold=self.sarcasm.threshold,
            **self.defaults.model_dump(exclude={"enabled"}),
        )


class Secrets(BaseSettings):
    """The platforms' tokens."""

    model_config = SettingsConfigDict(
        frozen=True,
        extra="ignore",
        env_ignore_empty=True,
        env_file_encoding="utf-8-sig",
    )

    discord_token: Token = None
    slack_bot_token: Token = None
    slack_app_token: Token = None
    slack_signing_secret: Token = None


def saved_secrets_path() -> Path:
    """Return the per-user `.env` file that `setup` writes."""
    return platformdirs.user_config_path(APP) / ".env"


def load_secrets(config_file: Path | None = None) -> Secrets:
    """Read the environment, then `.env` beside the config file, here, and where `setup` saves."""
    files = [saved_secrets_path(), Path(".env")]
    if config_file:
        files.append(config_file.parent / ".env")
    try:
        return Secrets(_env_file=files)
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot read a .env file ({error}). It must be readable UTF-8.") from None


def find_config(given: Path | None = None) -> Path | None:
    """Return the file to use: the one given, `config.toml` here, or the per-user one."""
    usual = (Path("config.toml"), platformdirs.user_config_path(APP) / "config.toml")
    return given or next((path for path in usual if path.is_file()), None)


def load_config(given: Path | None = None) -> Config:
    """Read and check the configuration, which needs no file."""
    path = find_config(given)
    try:
        table = _read_toml(path) if path else {}
        # pydantic-settings would take these as its own arguments.
        if private := [key for key in table if key.startswith("_")]:
            raise UserError(f"{path}: unknown key {private[0]}. See config.example.toml.")
        return Config(**(_anchored(table, path.parent) if path else table))
    except RecursionError:
        source = path or "A TWSS_BOT_ variable"
        raise UserError(f"{source} is nested too deeply. See config.example.toml.") from None
    except SettingsError as error:
        raise UserError(f"Bad TWSS_BOT_ variable: {error}. Write lists as JSON.") from None
    except ValidationError as error:
        raise UserError(_describe(error, path)) from None
    except (OSError, RuntimeError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
        raise UserError(f"{path} holds a path that cannot be used: {cause}.") from None


def load_classifier(config: Config) -> "Classifier":
    """Load and warm the configured models."""
    from classifiers.core import Classifier

    # The networks' threads need the GIL between small batches, and by default wait 5 ms for it.
    sys.setswitchinterval(0.0003)
    return Classifier.load(
        device=config.device, twss_model=config.twss.model, sarcasm_model=config.sarcasm.model
    )


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_CHARS + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check --config.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > MAX_FILE_CHARS:
        raise UserError(f"{path} is over {MAX_FILE_CHARS:,} characters long. Check --config.")
    if _DEEP_KEY.search(text):
        raise RecursionError
    try:
        return tomllib.loads(text)
    except ValueError as error:
        advice = "See config.example.toml."
        if re.search("[\xa0“”‘’]", text):
            advice = "It holds curly quotes or non-breaking spaces, where TOML needs plain ones."
        raise UserError(f"{path} is not valid TOML: {error}. {advice}") from None


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make the file's paths relative to the file, so that the working directory never matters."""
    for key in ("data_dir", "database"):
        if isinstance(value := table.get(key), str) and value and "://" not in value:
            table[key] = str(folder.absolute() / Path(value).expanduser())
    for section in (table.get("twss"), table.get("sarcasm")):
        if isinstance(section, dict) and isinstance(name := section.get("model"), str):
            model = folder.absolute() / Path(name).expanduser()
            if name not in ("", "default", "paper") and model.is_dir():
                section["model"] = str(model)
    return table


def _describe(error: ValidationError, path: Path | None) -> str:
    """Put the first problem in one line, without its value, which could be a secret."""
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"][:2])
    variable = "TWSS_BOT_" + key.replace(".", "__").upper()
    source = variable if variable in os.environ else path or "The environment"
    if problem["type"] != "extra_forbidden":
        return f"{source}: bad value for {key}: {problem['msg'].removeprefix('Value error, ')}."
    if "token" in key.lower() or "secret" in key.lower():
        return f"{source}: {key} does not belong here. Run `twss-bot setup`, or put it in .env."
    known = list(Config.model_fields)
    for name, field in Config.model_fields.items():
        if isinstance(field.default, Section):
            known += [f"{name}.{inner}" for inner in type(field.default).model_fields]
    misplaced = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    guesses = misplaced or difflib.get_close_matches(key.lower(), known, n=1)
    advice = f"Did you mean {' or '.join(guesses)}?" if guesses else "See config.example.toml."
    return f"{source}: unknown key {key}. {advice}"
