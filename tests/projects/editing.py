"""Projects that are well formed as zips, but changed inside."""

import json
import zipfile
from io import BytesIO

import numpy as np


class Unpacked:
    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            self.members = {name: archive.read(name) for name in archive.namelist()}
        self.manifest = json.loads(self.members.pop("manifest.json"))
        self.project = self.manifest["project"]["fields"]

    def keep_only(self, name):
        """Drops all but the item of this name, and returns that item's fields."""
        items = self.project["items"]["map"]
        key = next(key for key, item in items.items() if item["fields"].get("network", item)["fields"]["name"] == name)
        self.manifest["project"]["fields"] = self.project = {"items": {"map": {key: items[key]}}}
        return items[key]["fields"]

    def change_array(self, reference, change):
        np.save(content := BytesIO(), change(np.load(BytesIO(self.members[reference["blob"]]))))
        self.members[reference["blob"]] = content.getvalue()

    def saved(self, path):
        text = json.dumps(self.manifest)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("manifest.json", text)
            for name, content in self.members.items():
                if name in text:
                    archive.writestr(name, content)
        return path
