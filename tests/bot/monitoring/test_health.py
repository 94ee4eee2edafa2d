import asyncio

from bot.monitoring.health import HealthCheck, PlatformHealth

UP = {"slack": PlatformHealth(connected=True)}


async def test_a_platform_s_problem_degrades_health_and_is_named(store):
    check = HealthCheck(store)
    assert await check.report(UP, False) == {"status": "ok", "slack": True, "database": True}
    report = await check.report({"slack": PlatformHealth(True, ["No scope."])}, False)
    assert (report["status"], report["problems"]) == ("degraded", ["slack: No scope."])


async def test_a_frozen_database_is_down_without_piling_up_queries(chat, monkeypatch):
    thaw, calls = asyncio.Event(), []

    async def frozen(names):
        calls.append(names)
        await thaw.wait()

    monkeypatch.setattr("bot.monitoring.health.DATABASE_SECONDS", 0.01)
    monkeypatch.setattr(chat.store.servers, "load", frozen)
    check = HealthCheck(chat.store)
    reports = [await check.report(UP, False) for _ in range(3)]
    assert ({each["status"] for each in reports}, len(calls)) == ({"down"}, 1)
    thaw.set()
    assert (await check.report(UP, False))["status"] == "ok"
