"""ministack, an emulator of AWS, on a loopback port, and the template deployed to it."""

import io
import json
import os
import re
import signal
import socket
import subprocess
import time
import zipfile
from contextlib import contextmanager

import boto3

from tests.support.template import ROOT, translated, written

PYTHON = ROOT / "build" / "ministack" / "bin" / "python"
ROOT_KEY = "test"
"""The access key of its account's root. Every other caller is held to its policies."""
_PASSED = re.compile(r"AWS_.*|CANARY_.*_URL|.*_PROXY|PATH", re.IGNORECASE)
_MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ministack "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)


def wait_for(answer, seconds=60):
    """The first answer that is true."""
    end = time.monotonic() + seconds
    while not (found := answer()):
        assert time.monotonic() < end, f"nothing came within {seconds} s"
        time.sleep(0.2)
    return found


@contextmanager
def running(folder, patch):
    """Points this process and its children at it, and gives its address. Its log is in `folder`.

    It speaks TLS, since the bucket's policy refuses anything else. The functions inherit its
    environment, and so the loopback services' addresses.
    """
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    endpoint, certificate = f"https://127.0.0.1:{port}", str(folder / "certificate.pem")
    subprocess.run(_MAKE_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": ROOT_KEY,
        "AWS_SECRET_ACCESS_KEY": ROOT_KEY,
        "AWS_CA_BUNDLE": certificate,
        "SSL_CERT_FILE": certificate,
    }.items():
        patch.setenv(name, value)
    settings = {name: os.environ[name] for name in os.environ if _PASSED.fullmatch(name)}
    settings |= {
        "AUTH": "true",
        "USE_SSL": "1",
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": f"unix://{folder}/no-docker",  # it would remove containers of its own kind
        "TMPDIR": str(folder),
    }
    # Through its web server, because its own command would listen on port 443 as well.
    command = [PYTHON, "-m", "hypercorn", "ministack.app:app", "--bind", f"127.0.0.1:{port}"]
    command += ["--workers", "0", "--certfile", certificate, "--keyfile", "key.pem"]

    def listens():
        assert process.poll() is None, (folder / "ministack.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (folder / "ministack.log").open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=settings, stdout=log, stderr=log, start_new_session=True
        )
    try:
        wait_for(listens)
        yield endpoint
    finally:
        os.killpg(process.pid, signal.SIGKILL)  # with the functions that it started
        process.wait()


def deploy(name, endpoint, layers, **parameters):
    """What `sam deploy` does. `layers` are the folders that they were built in."""
    s3, cloudformation = boto3.client("s3"), boto3.client("cloudformation")
    s3.create_bucket(Bucket="packaged")
    code = {
        resource: ROOT / each["Properties"]["CodeUri"]
        for resource, each in written()["Resources"].items()
        if each["Type"] == "AWS::Serverless::Function"
    }
    for resource, folder in (code | layers).items():
        s3.put_object(Bucket="packaged", Key=f"{resource}.zip", Body=_zipped(folder))
    cloudformation.create_stack(
        StackName=name,
        TemplateBody=json.dumps(adapted(translated(), endpoint), separators=(",", ":")),
        Parameters=[{"ParameterKey": k, "ParameterValue": v} for k, v in parameters.items()],
        Capabilities=["CAPABILITY_IAM"],
    )

    def ended():
        (stack,) = cloudformation.describe_stacks(StackName=name)["Stacks"]
        return None if stack["StackStatus"].endswith("IN_PROGRESS") else stack

    stack = wait_for(ended)
    events = cloudformation.describe_stack_events(StackName=name)["StackEvents"]
    failures = [each for each in events if each["ResourceStatus"].endswith("FAILED")]
    assert stack["StackStatus"] == "CREATE_COMPLETE", failures


def adapted(template, endpoint):
    """The three changes that ministack needs. docs/not-run-live.md lists them."""
    resources = template["Resources"]
    del resources["RefreshStoppedAlarm"]  # It rejects metric math.

    # It makes no routes from an API's OpenAPI body, so each becomes a resource.
    api = {"Ref": "HttpApi"}
    for number, (path, methods) in enumerate(
        resources["HttpApi"]["Properties"]["Body"]["paths"].items()
    ):
        ((method, operation),) = methods.items()
        integration = operation["x-amazon-apigateway-integration"]
        resources[f"Integration{number}"] = {
            "Type": "AWS::ApiGatewayV2::Integration",
            "Properties": {
                "ApiId": api,
                "IntegrationType": integration["type"].upper(),
                "IntegrationUri": integration["uri"],
                "PayloadFormatVersion": integration["payloadFormatVersion"],
            },
        }
        resources[f"Route{number}"] = {
            "Type": "AWS::ApiGatewayV2::Route",
            "Properties": {
                "ApiId": api,
                "RouteKey": path if path == "$default" else f"{method.upper()} {path}",
                "Target": {"Fn::Sub": f"integrations/${{Integration{number}}}"},
            },
        }

    # The template's address would lead to AWS itself.
    url = f"{endpoint}/_aws/execute-api/${{HttpApi}}/$default"
    template["Outputs"]["ApiUrl"]["Value"] = {"Fn::Sub": url}
    return template


def _zipped(folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return packed.getvalue()
