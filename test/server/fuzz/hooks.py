"""Steers generated requests to the seeded bank and scope, past the first `not_found`."""

import zlib

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    if "bank" not in (case.path_parameters or {}):
        return
    if case.path.endswith("/banks.delete"):
        case.path_parameters["bank"] = "spare"
        return
    # A quarter keep the bank and scope that were generated.
    if zlib.crc32(ascii(case.body).encode()) % 4 == 0:
        return
    case.path_parameters["bank"] = "default"
    erases = case.path.endswith("forget")
    if isinstance(case.body, dict) and isinstance(case.body.get("scope"), dict) and not erases:
        case.body["scope"] = {"user_id": "ana"}
