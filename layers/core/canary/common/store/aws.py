"""The store on AWS: objects in S3, the index in DynamoDB, and secrets in Parameter Store."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError

from canary.common.errors import LostIndex, StoreUnavailable
from canary.common.store.base import (
    FORMAT,
    MAX_WRITES,
    Conflict,
    Delete,
    Put,
    StoredObject,
    Write,
    check_format,
    retry_on_conflict,
)
from canary.common.store.identity import MARK, PARTITION, GuardedStore
from canary.common.store.index import CHECKSUMS_SINCE, Row, row_of

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_ssm import SSMClient

Raw = dict[str, Any]
"""An item in DynamoDB's own JSON."""

_LOST_A_RACE = {"ConditionalCheckFailed", "TransactionConflict"}
_THROTTLED = {"ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded"}
_THROTTLED_ATTEMPTS = 8
_ROWS_AT_ONCE = 10
"""A transaction holds up to 4 MB, and an item up to 400 KB."""


class AwsStore(GuardedStore):
    seconds_of_trust = 5.0

    def __init__(self, s3: "S3Client", dynamodb: "DynamoDBClient", bucket: str, table: str) -> None:
        super().__init__(f"The index, the DynamoDB table {table},")
        self._s3 = s3
        self._dynamodb = dynamodb
        self._bucket = bucket
        self._table = table
        self._has_checksums = False

    def get(self, key: str) -> bytes | None:
        with aws_errors():
            try:
                return self._s3.get_object(Bucket=self._bucket, Key=key)["Body"].read()
            except self._s3.exceptions.NoSuchKey:
                return None

    def _put(self, key: str, body: bytes) -> None:
        with aws_errors():
            self._s3.put_object(Bucket=self._bucket, Key=key, Body=body)

    def _remove(self, key: str) -> None:
        with aws_errors():
            self._s3.delete_object(Bucket=self._bucket, Key=key)

    def _objects(self, prefix: str) -> Iterator[StoredObject]:
        pages = self._s3.get_paginator("list_objects_v2")
        with aws_errors():
            for page in pages.paginate(Bucket=self._bucket, Prefix=prefix):
                for entry in page.get("Contents", []):
                    yield StoredObject(entry["Key"], entry["LastModified"])

    def _read(self, partition: str, key: str) -> list[Row]:
        with self._index_errors():
            reply = self._dynamodb.get_item(
                TableName=self._table, Key=_key(partition, key), ConsistentRead=True
            )
        return [_row(reply["Item"])] if "Item" in reply else []

    def _query(self, partition: str, prefix: str) -> list[Row]:
        condition, values = "pk = :pk", {":pk": {"S": partition}}
        if prefix:
            condition += " AND begins_with(sk, :prefix)"
            values[":prefix"] = {"S": prefix}
        raw = self._all("query", KeyConditionExpression=condition, ExpressionAttributeValues=values)
        return list(map(_row, raw))

    def _commit(self, writes: tuple[Write, ...]) -> None:
        if not self._has_checksums:
            retry_on_conflict(self._add_checksums)
        self._transact([self._action(write) for write in writes])

    def _add_checksums(self) -> None:
        """Upgrades the items of earlier formats. Versions stay, so no job under way is disturbed.

        The store's id goes last, so its checksum says that the work is done.
        """
        marks = self._read(PARTITION, MARK)
        if not any(row.checksum_holds and row.format >= CHECKSUMS_SINCE for row in marks):
            rows = [
                row for row in self._scan() if row.checksum_holds and row.format < CHECKSUMS_SINCE
            ]
            rows.sort(key=lambda row: row[:2] == (PARTITION, MARK))
            puts = [
                self._put_row(row._replace(format=FORMAT), _at_version(row.version)) for row in rows
            ]
            for at in range(0, len(puts), _ROWS_AT_ONCE):
                self._transact(puts[at : at + _ROWS_AT_ONCE])
        self._has_checksums = True

    def _transact(self, actions: list[Any]) -> None:
        import tenacity  # the API never writes, and need not load it

        # The SDK retries a throttled request, but not a transaction that throttling cancelled.
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_was_only_throttled),
            wait=tenacity.wait_random_exponential(multiplier=0.1, max=5),
            stop=tenacity.stop_after_attempt(_THROTTLED_ATTEMPTS),
            reraise=True,
        )
        with self._index_errors():
            try:
                retrying(self._dynamodb.transact_write_items, TransactItems=actions)
            except ClientError as error:
                if _cancelled_for(error) & _LOST_A_RACE:
                    raise Conflict from error
                raise

    def _scan(self) -> list[Row]:
        return list(map(_row, self._all("scan")))

    def _all(self, operation: Any, **request: Any) -> list[Raw]:
        pages: Any = self._dynamodb.get_paginator(operation)
        with self._index_errors():
            found = pages.paginate(TableName=self._table, ConsistentRead=True, **request)
            return [item for page in found for item in page["Items"]]

    def _replace_index(self, kept: list[Row], mark: Row) -> None:
        if items := self._all("scan"):
            key = f"originals/indexes/{datetime.now(UTC):%Y%m%dT%H%M%S%f}.json"
            self._put(key, json.dumps(items).encode())
        retry_on_conflict(self._add_checksums)
        staying = {row.name for row in (*kept, mark)}
        # What makes the index refused goes last, in case this is interrupted.
        rows = sorted(map(_row, items), key=lambda row: not row.checksum_holds)
        actions = [
            {"Delete": {"TableName": self._table, "Key": _key(row.partition, row.key)}}
            for row in rows
            if row.name not in staying
        ]
        actions.append(self._put_row(mark, {}))
        for end in reversed(range(len(actions), 0, -MAX_WRITES)):
            self._transact(actions[max(0, end - MAX_WRITES) : end])

    @contextmanager
    def _index_errors(self) -> Iterator[None]:
        with aws_errors():
            try:
                yield
            except self._dynamodb.exceptions.ResourceNotFoundException as error:
                fault = "does not exist, and must first be created again under that name"
                raise LostIndex(self._index_name, fault) from error

    def _action(self, write: Write) -> Raw:
        condition = _at_version(write.version)
        if isinstance(write, Put):
            return self._put_row(row_of(write), condition)
        action = {"TableName": self._table, "Key": _key(write.partition, write.key), **condition}
        return {"Delete" if isinstance(write, Delete) else "ConditionCheck": action}

    def _put_row(self, row: Row, condition: Raw) -> Raw:
        item = _key(row.partition, row.key) | {
            "version": {"N": str(row.version)},
            "format": {"N": str(row.format)},
            "data": {"S": row.text},
            "checksum": {"S": row.checksum},
        }
        return {"Put": {"TableName": self._table, "Item": item, **condition}}


class ParameterSecrets:
    """SecureString parameters under `/canary/<stack>/`. A missing one is a set-up state."""

    def __init__(self, ssm: "SSMClient", stack: str) -> None:
        self._ssm = ssm
        self._prefix = f"/canary/{stack}/"

    def get(self, name: str) -> str | None:
        with aws_errors():
            try:
                reply = self._ssm.get_parameter(Name=self._prefix + name, WithDecryption=True)
            except self._ssm.exceptions.ParameterNotFound:
                return None
        return reply["Parameter"]["Value"]

    def put(self, name: str, value: str) -> None:
        with aws_errors():
            self._ssm.put_parameter(
                Name=self._prefix + name, Value=value, Type="SecureString", Overwrite=True
            )


@contextmanager
def aws_errors() -> Iterator[None]:
    """Turns the SDK's exceptions into one error that names the cause."""
    try:
        yield
    except ClientError as error:
        detail = error.response.get("Error", {})
        cause = f"{detail.get('Code')}: {detail.get('Message')}"
        raise StoreUnavailable(f"AWS refused {error.operation_name} ({cause}).") from error
    except BotoCoreError as error:
        raise StoreUnavailable(f"AWS cannot be reached: {error}") from error


def _cancelled_for(error: BaseException) -> set[str]:
    reasons = (getattr(error, "response", None) or {}).get("CancellationReasons", [])
    return {reason.get("Code") for reason in reasons}


def _was_only_throttled(error: BaseException) -> bool:
    reasons = _cancelled_for(error)
    return bool(reasons & _THROTTLED) and not reasons & _LOST_A_RACE


def _key(partition: str, key: str) -> Raw:
    return {"pk": {"S": partition}, "sk": {"S": key}}


def _at_version(version: int) -> Raw:
    if not version:
        return {"ConditionExpression": "attribute_not_exists(pk)"}
    values = {":version": {"N": str(version)}}
    return {"ConditionExpression": "version = :version", "ExpressionAttributeValues": values}


def _row(raw: Raw) -> Row:
    """A row of an earlier format may have no checksum yet."""
    place = raw["pk"]["S"], raw["sk"]["S"]
    try:
        row = Row(*place, int(raw["version"]["N"]), int(raw["format"]["N"]), raw["data"]["S"])
    except (KeyError, ValueError):
        return Row.damaged(*place)
    check_format("The store", row.format)
    if "checksum" in raw:
        return row._replace(checksum_holds=raw["checksum"] == {"S": row.checksum})
    return row._replace(checksum_holds=row.format < CHECKSUMS_SINCE)
