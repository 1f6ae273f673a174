"""A store in moto, for tests that do not need the whole stack."""

import json
import sqlite3
import threading
import uuid
from contextlib import closing

import boto3

from canary.common.store.aws import AwsStore
from canary.common.store.folder import FolderStore
from canary.common.store.index import CHECKSUMS_SINCE

# DynamoDB isolates transactions from each other and from reads; moto does not.
_ONE_CALL_AT_A_TIME = threading.RLock()


def serialised(client):
    call = client._make_api_call

    def locked(*arguments):
        with _ONE_CALL_AT_A_TIME:
            return call(*arguments)

    client._make_api_call = locked
    return client


def create_store(name="canary-test"):
    s3, dynamodb = serialised(boto3.client("s3")), serialised(boto3.client("dynamodb"))
    s3.create_bucket(Bucket=name)
    dynamodb.create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in ("pk", "sk")],
        KeySchema=[
            {"AttributeName": "pk", "KeyType": "HASH"},
            {"AttributeName": "sk", "KeyType": "RANGE"},
        ],
    )
    return AwsStore(s3, dynamodb, name, name)


def items_of(store):
    pages = store._dynamodb.get_paginator("scan").paginate(TableName=store._table)
    return [item for page in pages for item in page["Items"]]


def replace_items(store, items):
    for item in items_of(store):
        store._dynamodb.delete_item(TableName=store._table, Key={k: item[k] for k in ("pk", "sk")})
    for item in items:
        store._dynamodb.put_item(TableName=store._table, Item=item)


def copy_of(source, target=None):
    """A store of either home in moto, byte for byte, with each object as old as it was."""
    from moto.s3.models import s3_backends

    target = target or create_store(f"copy-{uuid.uuid4().hex}")
    for key, written_at in source._objects(""):
        held = s3_backends["123456789012"]["aws"].put_object(target._bucket, key, source.get(key))
        held.last_modified = written_at.replace(tzinfo=None)
    replace_items(target, _rows(source) if isinstance(source, FolderStore) else items_of(source))
    return target


def _rows(folder):
    with closing(sqlite3.connect(folder.root / "index.sqlite")) as index:
        (version,) = index.execute("PRAGMA user_version").fetchone()
        tables = "items NATURAL JOIN checksums" if version >= CHECKSUMS_SINCE else "items"
        kinds = {"pk": "S", "sk": "S", "version": "N", "format": "N", "data": "S", "checksum": "S"}
        return [
            {name: {kinds[name]: str(value)} for name, value in zip(kinds, row, strict=False)}
            for row in index.execute(f"SELECT * FROM {tables}")
        ]


class Mailbox:
    """A queue that stands in for an e-mail subscription to a topic."""

    def __init__(self, topic):
        self._sqs = boto3.client("sqs")
        self._url = self._sqs.create_queue(QueueName="mailbox")["QueueUrl"]
        named = self._sqs.get_queue_attributes(QueueUrl=self._url, AttributeNames=["QueueArn"])
        arn = named["Attributes"]["QueueArn"]
        allowed = {
            "Effect": "Allow",
            "Principal": {"Service": "sns.amazonaws.com"},
            "Action": "sqs:SendMessage",
            "Resource": arn,
        }
        policy = json.dumps({"Version": "2012-10-17", "Statement": [allowed]})
        self._sqs.set_queue_attributes(QueueUrl=self._url, Attributes={"Policy": policy})
        boto3.client("sns").subscribe(TopicArn=topic, Protocol="sqs", Endpoint=arn)

    def read(self):
        """The subject and the text of each message that has not been read."""
        found = self._sqs.receive_message(QueueUrl=self._url, MaxNumberOfMessages=10)
        bodies = [json.loads(each["Body"]) for each in found.get("Messages", [])]
        return [(each["Subject"], each["Message"]) for each in bodies]
