"""The template's bucket, table and state machines in moto, with the real handlers in this process.

    with deployed() as stack:
        stack.secrets.put("flex/token", "...")
        finished = stack.execute("refresh", {})         # .status, .output, .cause, .history
        stack.invoke("ingest", stack.drop("inbox/a.xml", body))
        assert stack.api.get("/api/edge").status == 200
        assert canary("--stack", stack.name, "edge").status == 0

An AWS call that a function's role does not allow is denied, and fails the test. The stack's
variables are set only while a handler runs, so commands without `--stack` still use the folder.
No other resource is created: `make stack` deploys the template itself.
"""

import importlib.util
import json
import logging
import os
import re
import threading
import time
import uuid
from contextlib import contextmanager
from functools import cached_property

import boto3

from canary.app.tokens import issue_owner_token
from canary.app.wiring.home import stack_home
from tests.support import stepfunctions
from tests.support.api import ApiClient
from tests.support.iam import ACCOUNT, REGION, Guard, Role
from tests.support.template import ROOT, translated

FUNCTIONS = ("api", "ingest", "refresh", "backtest")
MACHINES = ("refresh", "backtest")


def sample_event(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text(encoding="utf-8"))


@contextmanager
def deployed(name="trading", *, api_url=None, **parameters):
    """`api_url` is the `ApiUrl` output, for a test that serves the API's function on loopback."""
    from moto import mock_aws

    guard = Guard()
    with mock_aws(config=stepfunctions.MOTO_CONFIG), guard.watching():
        stack = Stack(name, parameters, guard, api_url)
        with stepfunctions.bridged(stack.invoke_arn) as stack.waits:
            try:
                yield stack
            finally:
                # Powertools sets up the logger of a name once, on this test's standard output.
                logging.root.manager.loggerDict.pop(name, None)
                assert not guard.denied, "\n".join(guard.denied)


class LambdaContext:
    def __init__(self, function, properties, seconds):
        self.function_name = function
        self.function_version = "$LATEST"
        self.invoked_function_arn = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{function}"
        self.memory_limit_in_mb = properties["MemorySize"]
        self.aws_request_id = str(uuid.uuid4())
        self._end = time.monotonic() + seconds

    def get_remaining_time_in_millis(self):
        return int((self._end - time.monotonic()) * 1000)


class Stack:
    def __init__(self, name, parameters, guard, api_url=None):
        self.name = name
        self.guard = guard
        self.waits = []
        """The seconds that the state machines would have waited."""
        self.invocations = []
        """(function, event) for each call of a handler."""
        self.timeouts = {}
        """Seconds by function, in place of the template's: what its context says is left."""
        self._template = translated()
        self._values = self._names(parameters)
        self._modules = {}
        self._lock = threading.RLock()
        self._running = 0
        self._create(api_url)
        self.home = stack_home(name)
        self.store, self.secrets = self.home.store, self.home.secrets
        self.outputs = self.home.outputs
        self.bucket = self.outputs["BucketName"]
        boto3.client("s3").put_bucket_versioning(  # moto ignores the template's setting
            Bucket=self.bucket,
            VersioningConfiguration=self._properties("Bucket")["VersioningConfiguration"],
        )

    @cached_property
    def api(self):
        """The API's function, with a token that is issued as `canary token` does."""
        return ApiClient(lambda event: self.invoke("api", event), issue_owner_token(self.secrets))

    def module(self, function):
        """This stack's own copy of functions/<function>/app.py, as a cold start would load it."""
        with self._lock, self._environment(function):
            if function not in self._modules:
                path = ROOT / "functions" / function / "app.py"
                spec = importlib.util.spec_from_file_location(f"{function}_function", path)
                module = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(module)
                self._modules[function] = module
            return self._modules[function]

    def invoke(self, function, event):
        self.invocations.append((function, event))
        properties = {"MemorySize": self.memory(function)}
        limit = self._properties(f"{function.title()}Function")["Timeout"]
        seconds = self.timeouts.get(function, limit)
        with self._environment(function), self.guard.acting_as(self.role(function)):
            handler = self.module(function).handler
            answer = handler(_as_sent(event), LambdaContext(function, properties, seconds))
        return _as_sent(answer)

    def invoke_arn(self, arn, event):
        return self.invoke(arn.rpartition(":")[2], event)

    def execute(self, machine, payload, name=None):
        arn = self.outputs[f"{machine.title()}StateMachineArn"]
        return stepfunctions.execute(arn, payload, name or str(uuid.uuid4()))

    def drop(self, key, body):
        """Uploads an object, and gives the event that S3 then sends."""
        written = boto3.client("s3").put_object(Bucket=self.bucket, Key=key, Body=body)
        event = sample_event("ingest")
        event["detail"]["bucket"]["name"] = self.bucket
        changed = {"key": key, "size": len(body), "version-id": written["VersionId"]}
        event["detail"]["object"] |= changed
        return event

    def role(self, function):
        policies = self._properties(f"{function.title()}FunctionRole")["Policies"]
        statements = [each for policy in policies for each in policy["PolicyDocument"]["Statement"]]
        return Role(function, self._resolved(statements))

    def memory(self, function):
        return self._resolved(self._properties(f"{function.title()}Function")["MemorySize"])

    def variables(self, function):
        properties = self._properties(f"{function.title()}Function")
        return self._resolved(properties["Environment"]["Variables"])

    def _create(self, api_url):
        """CloudFormation makes the store. Machines that it made would be ones moto cannot run."""
        for machine in MACHINES:
            path = ROOT / "functions" / machine / "definition.asl.json"
            function = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{machine}"
            arn = stepfunctions.create_machine(machine, path.read_text(encoding="utf-8"), function)
            self._values[f"{machine.title()}StateMachine"] = arn
        resources = {name: self._template["Resources"][name] for name in ("Bucket", "Table")}
        for name, resource in resources.items():
            resource["Properties"][f"{name}Name"] = self._values[name]
        for name in ("AlarmTopic", "DigestTopic"):
            self._values[name] = boto3.client("sns").create_topic(Name=name)["TopicArn"]
        outputs = self._resolved(self._template["Outputs"])
        outputs["ApiUrl"]["Value"] = api_url or outputs["ApiUrl"]["Value"]
        parameters = self._template["Parameters"]
        template = {"Parameters": parameters, "Resources": resources, "Outputs": outputs}
        boto3.client("cloudformation").create_stack(
            StackName=self.name,
            TemplateBody=json.dumps(template),
            Parameters=[
                {"ParameterKey": name, "ParameterValue": str(self._values[name])}
                for name in parameters
            ],
        )

    def _names(self, parameters):
        defaults = {name: each["Default"] for name, each in self._template["Parameters"].items()}
        queue = f"{self.name}-failures"
        return (defaults | parameters) | {
            "AWS::AccountId": ACCOUNT,
            "AWS::Partition": "aws",
            "AWS::Region": REGION,
            "AWS::StackName": self.name,
            "AWS::URLSuffix": "invalid",
            "Bucket": f"{self.name}-bucket",
            "Bucket.Arn": f"arn:aws:s3:::{self.name}-bucket",
            "Table": f"{self.name}-table",
            "Table.Arn": f"arn:aws:dynamodb:{REGION}:{ACCOUNT}:table/{self.name}-table",
            "FailureQueue": f"https://sqs.invalid/{queue}",
            "FailureQueue.Arn": f"arn:aws:sqs:{REGION}:{ACCOUNT}:{queue}",
            "HttpApi": "api",
        }

    def _properties(self, resource):
        return self._template["Resources"][resource]["Properties"]

    def _resolved(self, node):
        match node:
            case {"Ref": name}:
                return self._values[name]
            case {"Fn::GetAtt": parts}:
                return self._values[".".join(parts)]
            case {"Fn::Sub": text}:
                return re.sub(r"\$\{(.+?)\}", lambda found: str(self._values[found[1]]), text)
            case {"Fn::If": [condition, if_so, if_not]}:
                return self._resolved(if_so if self._resolved({"Condition": condition}) else if_not)
            case {"Condition": str(name)}:
                return self._resolved(self._template["Conditions"][name])
            case {"Fn::Not": [condition]}:
                return not self._resolved(condition)
            case {"Fn::Or": conditions}:
                return any(self._resolved(conditions))
            case {"Fn::Equals": sides}:
                return len(set(map(str, self._resolved(sides)))) == 1
            case dict():
                return {key: self._resolved(value) for key, value in node.items()}
            case list():
                return [self._resolved(value) for value in node]
        return node

    @contextmanager
    def _environment(self, function):
        """Handlers run side by side in a Map, so the last one out takes the variables away."""
        variables = self.variables(function)
        with self._lock:
            if not self._running:
                self._before = {name: os.environ.get(name) for name in variables}
                os.environ.update(variables)
            self._running += 1
        try:
            yield
        finally:
            with self._lock:
                self._running -= 1
                for name, value in () if self._running else self._before.items():
                    if value is None:
                        os.environ.pop(name, None)
                    else:
                        os.environ[name] = value


def _as_sent(payload):
    return json.loads(json.dumps(payload, allow_nan=False))
