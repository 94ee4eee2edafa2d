"""`twss-bot models list` and `twss-bot models rollback`."""

from dataclasses import replace

import typer

from bot.cli.options import ConfigOption, ServerOption
from classifiers.errors import UserError

app = typer.Typer(help="List learned models, or undo a promotion.", no_args_is_help=True)


@app.command("list")
def list_models(server: ServerOption = None, config: ConfigOption = None) -> None:
    """Show every learned model and refused candidate, newest first."""
    import asyncio

    from bot.config import load_classifier, load_config
    from bot.learning.history import details_of, owner_name, status_of, when
    from bot.learning.model import current_versions
    from bot.store import open_store

    settings = load_config(config)
    classifier = load_classifier(settings)

    async def work() -> None:
        async with open_store(settings.database_location) as store:
            records = await store.learning.history(server)
        for record in records:
            heading = f"Model {record.id}, {owner_name(record.server)}, {when(record.created_at)}"
            status = status_of(record, current_versions(classifier))
            typer.echo("\n  ".join([f"{heading}: {status}", *details_of(record)]))
        if not records:
            typer.echo("Nothing has been learned yet.")
        typer.echo(f"The bundled models are version {classifier.version}.")

    asyncio.run(work())


@app.command()
def rollback(server: ServerOption = None, config: ConfigOption = None) -> None:
    """Go back to the model before: the operator's, unless a server is named or alone has one."""
    import asyncio

    from bot.config import load_classifier, load_config
    from bot.learning.history import owner_name, status_of
    from bot.learning.model import current_versions
    from bot.settings.scopes import OPERATOR
    from bot.store import open_store
    from bot.store.records import ModelStatus

    settings = load_config(config)

    async def work() -> None:
        async with open_store(settings.database_location) as store:
            records = await store.learning.history(server)
            owners = [record.server for record in records if record.status is ModelStatus.ACTIVE]
            if len(owners) > 1 and OPERATOR not in owners:
                raise UserError(
                    f"Several servers have a model. Name one, as in --server {owners[0]}."
                )
            owner = owners[0] if len(owners) == 1 else server or OPERATOR
            left, returned = await store.learning.roll_back(owner)
        if left is None:
            raise UserError("No learned model is in use to roll back. See `twss-bot models list`.")
        now = "No earlier one is left."
        if record := next((record for record in records if record.id == returned), None):
            active = replace(record, status=ModelStatus.ACTIVE)
            status = status_of(active, current_versions(load_classifier(settings)))
            now = f"Model {returned} is {'in use again' if status == active.status else status}."
        typer.echo(f"{owner_name(owner)}: model {left} is rolled back. {now}")

    asyncio.run(work())
