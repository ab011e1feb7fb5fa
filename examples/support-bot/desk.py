"""A tenant's back office, on a client that was generated from Ingat's OpenAPI document.

python desk.py TENANT note USER TEXT    tells the bot something about a customer
python desk.py TENANT who QUERY         lists the customers who spoke of something
python desk.py TENANT follow FILE       prints what has changed since the cursor in FILE
"""

import os
import sys
from pathlib import Path

from ingat_client import AuthenticatedClient, models
from ingat_client.api.bank import changes, scopes_search
from ingat_client.api.scope import memories_create

client = AuthenticatedClient(base_url=os.environ["INGAT_URL"], token=os.environ["INGAT_API_KEY"])


def call(operation, body):
    response = operation.sync_detailed("default", client=client, body=body)
    if response.status_code != 200:
        sys.exit(f"{response.status_code}: {response.content.decode()}")
    return response.parsed


def note(tenant, user, text):
    body = models.MemoriesCreateBody.from_dict({"scope": {"tenant": tenant, "user_id": user}, "text": text})
    print(call(memories_create, body).id)


def who(tenant, query):
    body = models.ScopesSearchBody.from_dict({"containing": {"tenant": tenant}, "query": query})
    for user in sorted({hit.scope["user_id"] for hit in call(scopes_search, body)}):
        print(user)


def follow(tenant, file):
    cursor = Path(file)
    while True:
        after = {"cursor": cursor.read_text()} if cursor.exists() else {}
        page = call(changes, models.ChangesBody.from_dict({"containing": {"tenant": tenant}, **after}))
        for change in page.items:
            print(change.type_, change.kind, change.memory)
        # Saved after the work, so that a crash repeats a page and never skips one.
        cursor.write_text(page.next_)
        if not page.items:
            return


tenant, command, *arguments = sys.argv[1:]
{"note": note, "who": who, "follow": follow}[command](tenant, *arguments)
