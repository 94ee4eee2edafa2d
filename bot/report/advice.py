"""What to do next. It never advises what would be refused, or is done already."""

from collections.abc import Iterator

from bot import policy
from bot.commands import wording
from bot.config import Config
from bot.learning import tuning
from bot.learning.autotune import next_threshold, server_wide, under_server_threshold
from bot.learning.labels import MIN_LABELS, QUORUM
from bot.policy import Calibration
from bot.report.servers import ServerReport
from bot.settings.values import Mode
from classifiers.verdict import Detector


def next_steps(config: Config, calibration: Calibration, server: ServerReport) -> Iterator[str]:
    """Yield advice for one server, the most pressing first. Commands are in backticks."""
    defaults = config.default_settings()
    for detector in Detector:
        for channel in server.channels:
            own = [each for each in server.current[detector] if each.action.channel == channel]
            if not own:
                continue
            settings = server.state.settings(defaults, own[-1].action.place)
            threshold = policy.cutoff(calibration, detector, settings.threshold(detector))
            approval = tuning.approval_at(own, threshold)
            if detector in settings.detectors and approval is not None and approval < 0.5:
                name = wording.NAME[detector]
                yield (
                    f"Most {wording.ACTION[detector]}s fall flat in channel {channel}. "
                    f"`/twss-admin disable {name}` there stops them."
                )
        yield from _on_threshold(config, calibration, server, detector)
    settings = server_wide(server.state, defaults)
    if settings.learning and not config.retrain.every_hours:
        yield (
            "Learning is on, but `retrain.every_hours` is 0. Remove that line from the config "
            "file, or run `twss-bot retrain` now and then."
        )
    modes = [settings.mode, *(scope.get("mode") for scope in server.state.overrides.values())]
    if server.previews and Mode.PREVIEW in modes:
        yield (
            f"The bot has previewed {wording.count(server.previews, 'action')}. Read them with "
            "`/twss-admin status`; if you like them, `/twss-admin mode reply` lets it speak."
        )
    judged = max(map(len, server.current.values()))
    if server.channels and judged < MIN_LABELS:
        yield (
            f"Ask members to vote on the bot's jokes. Tuning takes {MIN_LABELS} on which {QUORUM} "
            f"members agree, and the models in use have {judged}."
        )


def _on_threshold(
    config: Config, calibration: Calibration, server: ServerReport, detector: Detector
) -> Iterator[str]:
    settings = server_wide(server.state, config.default_settings())
    target = settings.autotune or tuning.DEFAULT_APPROVAL
    labels = under_server_threshold(server.current[detector], server.state)
    current = policy.cutoff(calibration, detector, settings.threshold(detector))
    approval = tuning.approval_at(labels, current, MIN_LABELS)
    if approval is None or approval >= target:
        return
    verdict = f"Members like only {approval:.0%} of the {wording.ACTION[detector]}s."
    if next_threshold(labels, current, current, target) > current:
        if settings.autotune and config.retrain.every_hours:
            yield f"{verdict} Autotune is on, and will make the bot pickier."
        else:
            words = f"{100 * target:g}% {wording.NAME[detector]} everywhere"
            yield f"{verdict} Run `/twss-admin tune {words} apply` to make the bot pickier."
    elif not tuning.can_learn(config, server.name, detector):
        yield f"{verdict} Tuning cannot fix that; a lower `/twss-admin cap` makes them rarer."
    elif settings.learning:
        yield f"{verdict} Learning is on, so more votes can teach the bot what falls flat."
    else:
        yield f"{verdict} Run `/twss-admin learning on`, so that the bot learns what falls flat."
