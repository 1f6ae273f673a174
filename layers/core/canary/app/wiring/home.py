"""The two homes: a folder on a laptop, and a deployed stack."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from canary.common.api.services import Services
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.store.secrets import LocalSecrets

_NAME_THE_REGION = (
    "Give the region with --region or AWS_REGION: the one in samconfig.toml is read only by SAM."
)


@dataclass(frozen=True, kw_only=True)
class Home(Services):
    stack: str | None = None
    outputs: Mapping[str, str] = field(default_factory=dict)
    """The stack's outputs, known when it is reached from the command line."""
    region: str | None = None


def open_home(stack: str | None = None, region: str | None = None) -> Home:
    """The named stack, else `CANARY_STACK`, else the folder `CANARY_HOME`."""
    stack = stack or environment.stack
    if stack:
        return stack_home(stack, region)
    if not (root := environment.home):
        from platformdirs import user_data_path

        root = user_data_path("canary", appauthor=False)
    return replace(folder_home(root), region=region)


def folder_home(root: Path) -> Home:
    from canary.common.store.folder import FolderStore

    return Home(store=FolderStore(root), secrets=LocalSecrets(root / "secrets"))


def stack_home(stack: str, region: str | None = None) -> Home:
    """A deployed stack, reached with the owner's AWS credentials."""
    described = describe_stack(stack, region)
    outputs = outputs_of(described)
    if not {"BucketName", "TableName"} <= outputs.keys():
        raise BadInput(
            f"The stack {stack} is not a Canary stack, or has not finished deploying. "
            f"`canary --stack {stack} check` says more."
        )
    bucket, table = outputs["BucketName"], outputs["TableName"]
    return _aws_home(described["StackName"], bucket, table, outputs, aws_region(region))


def describe_stack(stack: str, region: str | None) -> Mapping[str, Any]:
    from canary.common.store.aws import aws_errors

    with aws_errors():
        client = aws_client("cloudformation", region)
        try:
            described: Mapping[str, Any] = client.describe_stacks(StackName=stack)["Stacks"][0]
        except client.exceptions.ClientError as error:
            if "does not exist" not in str(error):
                raise
            raise BadInput(
                f"The stack {stack} does not exist in the region {client.meta.region_name}. "
                + _NAME_THE_REGION
            ) from None
    return described


def outputs_of(described: Mapping[str, Any]) -> dict[str, str]:
    return {entry["OutputKey"]: entry["OutputValue"] for entry in described.get("Outputs", [])}


def lambda_home() -> Home:
    """The stack that this function belongs to."""
    gc.set_threshold(200_000)  # rows hold no cycles, and looking among millions of them is slow
    stack, bucket, table = environment.stack, environment.bucket, environment.table
    if not (stack and bucket and table):
        raise BadInput("A function needs CANARY_STACK, CANARY_BUCKET and CANARY_TABLE.")
    return _aws_home(stack, bucket, table, {}, None)


def aws_region(named: str | None) -> str | None:
    """In the order of the AWS and SAM commands. botocore alone ignores `AWS_REGION`."""
    import boto3

    return named or environment.region or boto3.Session().region_name


def aws_client(service: str, region: str | None = None) -> Any:
    import boto3
    from botocore.config import Config

    if not (region := aws_region(region)):
        raise BadInput(f"No AWS region is set. {_NAME_THE_REGION}")
    return boto3.client(  # type: ignore[call-overload]
        service, region, config=Config(retries={"mode": "standard"}, connect_timeout=5)
    )


def _aws_home(
    stack: str, bucket: str, table: str, outputs: Mapping[str, str], region: str | None
) -> Home:
    from canary.common.store.aws import AwsStore, ParameterSecrets

    s3, dynamodb, ssm = (aws_client(service, region) for service in ("s3", "dynamodb", "ssm"))
    return Home(
        store=AwsStore(s3, dynamodb, bucket, table),
        secrets=ParameterSecrets(ssm, stack),
        cache_secrets=True,
        region=region,
        stack=stack,
        outputs=outputs,
    )
