"""The page's requests about models: training, adopting and going back."""

from typing import Any

from fastapi import APIRouter

from zhailu.extras import has_extra
from zhailu.workbench.store.batches import list_batches
from zhailu.workbench.trainer import FEWEST_CONFIRMED, HOW_TO_INSTALL
from zhailu.workbench.web.parameters import Clerk, Number, TheBench

routes = APIRouter()


@routes.get("/models")
def list_models(bench: TheBench) -> dict[str, Any]:
    with bench.database.reading() as db:
        confirmed = sum(batch["confirmed"] for batch in list_batches(db))
    return {
        "in_use": {"id": bench.models.number, "name": bench.models.in_use.name},
        "trained": bench.models.trained(),
        "done": bench.trainer.done,
        "confirmed": confirmed,
        "fewest": FEWEST_CONFIRMED,
        "to_install": None if has_extra("train") else HOW_TO_INSTALL,
    }


@routes.post("/training")
def start_training(bench: TheBench, clerk: Clerk) -> dict[str, int]:
    return {"id": bench.trainer.start(clerk)}


@routes.delete("/training", status_code=204)
def stop_training(bench: TheBench) -> None:
    bench.trainer.stop()


@routes.post("/models/{number}/adopt", status_code=204)
def adopt_model(bench: TheBench, number: Number) -> None:
    bench.models.adopt(number)


@routes.delete("/models/{number}", status_code=204)
def delete_model(bench: TheBench, number: Number) -> None:
    bench.models.delete(number)
