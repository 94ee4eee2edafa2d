"""Counters for Prometheus. No label names a server or a member."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    """One engine's figures."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.messages = self._counter("messages", "Messages, by outcome", "platform", "outcome")
        self.actions = self._counter("actions", "Actions taken", "platform", "detector", "kind")
        self.vetoes = self._counter("vetoes", "Scored messages that the guard vetoed", "reason")
        self.votes = self._counter("votes", "Reactions, flags and call-outs stored", "platform")
        self.commands = self._counter("commands", "Commands and message actions", "platform")
        self.errors = self._counter("errors", "Failures that the bot survived", "source")
        self.taken_back = self._counter("taken_back", "Actions removed again", "reason")
        self.limited = self._counter("rate_limited", "Requests over a member's limit", "limit")
        self.queue_depth = Gauge(
            "twss_queue_depth", "Messages waiting to be scored", registry=self.registry
        )
        self.connected = Gauge(
            "twss_connected", "Whether a platform is up", ["platform"], registry=self.registry
        )
        self.problems = Gauge(
            "twss_problems",
            "Distinct reasons why the bot cannot hear or act somewhere",
            ["platform"],
            registry=self.registry,
        )
        self.latency = Histogram(
            "twss_latency_seconds",
            "Time to deal with an event, by its type",
            ["event"],
            buckets=_SECONDS,
            registry=self.registry,
        )

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"twss_{name}", description, labels, registry=self.registry)
