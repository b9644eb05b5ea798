"""The lookup tables in a project file. Each version of each is stored once, under its hash."""

import base64
import hashlib
import json

from workbench.project.database import Transaction
from workbench.transform.joins.second_table import StoredTable


def put_lookup(records: Transaction, table: StoredTable) -> str:
    """Store the table unless the file has it, and return the name to find it by."""
    about = table.model_dump(mode="json", exclude={"data"})
    about["path"] = table.path and str(table.path)
    name = hashlib.sha256((json.dumps(about) + table.data).encode()).hexdigest()[:16]
    if not records.get(f"lookup {name}"):
        records.put(f"lookup {name}", 0, about)
        records.put_blob(f"lookup_cells {name}", memoryview(base64.b64decode(table.data)))
    return name


def get_lookup(records: Transaction, name: str) -> StoredTable:
    data = base64.b64encode(records.get_blob(f"lookup_cells {name}")).decode()
    return StoredTable(**records.get(f"lookup {name}")[0], data=data)
