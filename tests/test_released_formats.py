"""`released/` holds what each released format version wrote. These files are never made again."""

import json
from pathlib import Path

import pytest
from conftest import values
from serving import Server

import zhailu
from zhailu.tagging import manifest
from zhailu.tagging.folder import ModelFolder
from zhailu.training.storage import load_model, save_model
from zhailu.workbench.store import database
from zhailu.workbench.store.backup import restore

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("version", range(1, manifest.FORMAT_VERSION + 1))
def test_a_model_runs_and_its_weights_can_be_trained_on(version, tmp_path):
    folder = ModelFolder(RELEASED / f"model-{version}")
    assert folder.manifest.format_version == version
    save_model(load_model(folder), tmp_path / "again", card="", forms=folder.form_folder_contents())
    for path in (folder.path, tmp_path / "again"):
        assert values(zhailu.load(path).extract("在陆大海家门口被盗。")) == {"PER": ["陆大海"], "LOC": ["陆大海家门口"]}


@pytest.mark.parametrize("version", range(1, database.FORMAT_VERSION + 1))
def test_a_workbench_opens_whole(version, tmp_path):
    restore(RELEASED / f"workbench-{version}.zip", tmp_path / "data")
    expected = json.loads((RELEASED / f"workbench-{version}.json").read_bytes())
    with Server(tmp_path / "data") as server:
        for record in expected:
            found = server.record(record["id"])
            assert {key: found[key] for key in record} == record
        assert server.edit(expected[0], "undo")["status"] == "open"
