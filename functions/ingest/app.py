"""Imports each file that is dropped under the bucket's inbox/."""

import json
import traceback
from functools import cache
from typing import Any

from aws_lambda_powertools import Logger

from canary.app.inbox import ingest
from canary.app.wiring.home import Home, aws_client, lambda_home
from canary.app.wiring.inbox import Upload
from canary.common.errors import CanaryError
from canary.edge.jobs.imports.interrupted import reporting_interruptions
from canary.edge.store.refusals import with_accounts_masked

logger = Logger()


@cache
def _wired() -> tuple[Home, Any]:
    return lambda_home(), aws_client("s3")


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], _context: Any) -> dict[str, Any]:
    home, s3 = _wired()
    upload = Upload(s3, event["detail"])
    logger.append_keys(key=with_accounts_masked(upload.key))
    try:
        with reporting_interruptions(home.store, upload.key, event.get("id", ""), now=home.clock()):
            ingested = ingest(home.store, upload.key, upload.download, now=home.clock())
    except Exception as error:
        # Lambda logs what is raised, with its causes, and AWS's refusals quote the file's name.
        if with_accounts_masked(trace := "".join(traceback.format_exception(error))) == trace:
            raise
        logger.error("A file could not be handled", cause=with_accounts_masked(trace))
        raise CanaryError(with_accounts_masked(str(error))) from None
    result: dict[str, Any] = json.loads(with_accounts_masked(ingested.model_dump_json()))
    log = logger.warning if result["outcome"] == "refused" else logger.info
    log("Handled a file", result=result)
    return result
