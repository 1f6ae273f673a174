"""Holds a handler's AWS calls to its role's statements, which moto does only in part."""

import threading
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from typing import NamedTuple
from unittest.mock import patch

from botocore.client import BaseClient
from botocore.exceptions import ClientError

REGION, ACCOUNT = "us-east-1", "123456789012"

_IN_A_TRANSACTION = {"Put": "PutItem", "Delete": "DeleteItem", "Update": "UpdateItem"}
_IN_A_TRANSACTION["ConditionCheck"] = "ConditionCheckItem"
_S3_ACTIONS = {"HeadObject": "GetObject", "ListObjectsV2": "ListBucket"}


def listed(value):
    return value if isinstance(value, list) else [value]


class Role(NamedTuple):
    name: str
    statements: list

    @property
    def actions(self):
        return {action for each in self.statements for action in listed(each["Action"])}

    def allows(self, action, resource):
        assert all(each.keys() <= {"Effect", "Action", "Resource"} for each in self.statements)
        return any(
            each["Effect"] == "Allow"
            and any(fnmatchcase(action, pattern) for pattern in listed(each["Action"]))
            and any(fnmatchcase(resource, pattern) for pattern in listed(each["Resource"]))
            for each in self.statements
        )


def permissions_for(service, operation, request):
    """The actions and resources that AWS checks for one call."""
    local = f"{REGION}:{ACCOUNT}"
    if service == "s3":
        action = _S3_ACTIONS.get(operation, operation) + "Version" * ("VersionId" in request)
        path = "/".join(request[part] for part in ("Bucket", "Key") if part in request)
        return [(f"s3:{action}", f"arn:aws:s3:::{path}")]
    if service == "dynamodb":
        parts = [part for item in request.get("TransactItems", []) for part in item.items()]
        calls = [(_IN_A_TRANSACTION[kind], part) for kind, part in parts] or [(operation, request)]
        table = f"arn:aws:dynamodb:{local}:table/"
        return [(f"dynamodb:{action}", table + part["TableName"]) for action, part in calls]
    if service == "ssm":
        return [(f"ssm:{operation}", f"arn:aws:ssm:{local}:parameter{request['Name']}")]
    if service == "sns":
        return [(f"sns:{operation}", request["TopicArn"])]
    if (service, operation) == ("bedrock-runtime", "Converse"):
        model = request["modelId"]
        needed = [f"arn:aws:bedrock:{REGION}::foundation-model/{model}"]
        if model.startswith(("us.", "eu.", "apac.", "global.")):
            needed = [
                f"arn:aws:bedrock:{local}:inference-profile/{model}",
                f"arn:aws:bedrock:us-west-2::foundation-model/{model.partition('.')[2]}",
            ]
        needed.append(f"arn:aws:bedrock:{local}:project/default")
        return [("bedrock:InvokeModel", resource) for resource in needed]
    return [(f"{service}:{operation}", "*")]


class Guard:
    def __init__(self):
        self.calls = []
        """(role, action, resource) for everything asked for under a role."""
        self.denied = []
        self._thread = threading.local()
        # DynamoDB isolates transactions from each other and from reads; moto does not.
        self._one_at_a_time = threading.RLock()

    @contextmanager
    def acting_as(self, role):
        before, self._thread.role = getattr(self._thread, "role", None), role
        try:
            yield
        finally:
            self._thread.role = before

    def watching(self):
        call = BaseClient._make_api_call

        def checked(client, operation, request):
            service = client.meta.service_model.service_name
            # A client keeps its role, so that a handler's own threads are held to it too.
            role = getattr(self._thread, "role", None) or vars(client).get("role")
            if role:
                client.role = role
                self._check(role, service, operation, request)
            with ExitStack() as held:
                if service in ("s3", "dynamodb"):
                    held.enter_context(self._one_at_a_time)
                return call(client, operation, request)

        return patch.object(BaseClient, "_make_api_call", checked)

    def _check(self, role, service, operation, request):
        for action, resource in permissions_for(service, operation, request):
            self.calls.append((role.name, action, resource))
            if not role.allows(action, resource):
                cause = f"template.yaml does not allow {role.name} {action} on {resource}"
                self.denied.append(cause)
                raise ClientError({"Error": {"Code": "AccessDenied", "Message": cause}}, operation)
