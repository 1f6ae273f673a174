import re
import tomllib

import pytest
from packaging.markers import Marker

from tests.support.iam import ACCOUNT, REGION, listed, permissions_for
from tests.support.stack import FUNCTIONS, deployed
from tests.support.template import ROOT, translated

SECRETS = f"arn:aws:ssm:{REGION}:{ACCOUNT}:parameter/canary/trading/"
BUCKET = "arn:aws:s3:::trading-bucket/"


@pytest.fixture(scope="module")
def roles():
    with deployed("trading") as stack:
        return {function: stack.role(function) for function in FUNCTIONS}


def resources(kind):
    everything = translated()["Resources"]
    found = {name: each for name, each in everything.items() if each["Type"] == f"AWS::{kind}"}
    assert found
    return found


def properties(kind):
    return [resource["Properties"] for resource in resources(kind).values()]


def test_the_api_role_has_no_write_action(roles):
    assert roles["api"].actions == {
        "dynamodb:GetItem",
        "dynamodb:Query",
        "s3:GetObject",
        "s3:ListBucket",
        "ssm:GetParameter",
    }


def test_functions_have_no_managed_policy_but_the_one_for_their_logs():
    for function in FUNCTIONS:
        role = resources("IAM::Role")[f"{function.title()}FunctionRole"]["Properties"]
        assert [arn.rpartition("/")[2] for arn in role["ManagedPolicyArns"]] == [
            "AWSLambdaBasicExecutionRole"
        ]


@pytest.mark.parametrize(
    ("secret", "readers"),
    [
        ("api/token-hash", ["api"]),
        ("api/signing-key", ["api"]),
        ("flex/token", ["refresh"]),
        ("prices/key", ["refresh"]),
        ("model/key", ["refresh", "backtest"]),
    ],
)
def test_a_secret_is_read_only_where_it_is_used_and_written_nowhere(roles, secret, readers):
    arn = SECRETS + secret

    assert [name for name in roles if roles[name].allows("ssm:GetParameter", arn)] == readers
    assert not any(role.allows("ssm:PutParameter", arn) for role in roles.values())


@pytest.mark.parametrize("function", ["api", "backtest"])
@pytest.mark.parametrize("key", ["originals/a.xml.gz", "evidence/a.parquet", "inbox/a.xml"])
def test_account_numbers_are_out_of_reach_of_the_api_and_of_models(roles, function, key):
    assert not roles[function].allows("s3:GetObject", BUCKET + key)


def test_no_role_can_delete_an_original_or_an_old_version_or_fill_the_inbox(roles):
    for role in roles.values():
        assert not role.allows("s3:DeleteObject", BUCKET + "originals/a.xml.gz")
        assert not role.allows("s3:DeleteObjectVersion", BUCKET + "snapshots/a.json")
        assert not role.allows("s3:PutObject", BUCKET + "inbox/a.xml")


@pytest.mark.parametrize("function", ["refresh", "backtest"])
@pytest.mark.parametrize("model", ["amazon.nova-pro-v1:0", "eu.amazon.nova-pro-v1:0"])
def test_a_model_is_reached_directly_or_through_a_profile(roles, function, model):
    needed = permissions_for("bedrock-runtime", "Converse", {"modelId": model})

    assert [each for each in needed if not roles[function].allows(*each)] == []


def test_only_the_refresh_publishes_and_only_the_digest(roles):
    digest, alarms = (f"arn:aws:sns:{REGION}:{ACCOUNT}:{n}Topic" for n in ("Digest", "Alarm"))

    assert [name for name in roles if roles[name].allows("sns:Publish", digest)] == ["refresh"]
    assert not any(role.allows("sns:Publish", alarms) for role in roles.values())


def test_no_role_has_a_wildcard_action_or_every_resource():
    for role in properties("IAM::Role"):
        for policy in role["Policies"]:
            for statement in policy["PolicyDocument"]["Statement"]:
                assert not any("*" in action for action in listed(statement["Action"]))
                assert "*" not in listed(statement["Resource"])


def test_the_store_is_private_recoverable_and_outlives_the_stack():
    (bucket,), (table,) = properties("S3::Bucket"), properties("DynamoDB::Table")
    (policy,) = properties("S3::BucketPolicy")
    (statement,) = policy["PolicyDocument"]["Statement"]

    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert bucket["VersioningConfiguration"] == {"Status": "Enabled"}
    assert statement["Effect"] == "Deny"
    assert statement["Condition"] == {"Bool": {"aws:SecureTransport": "false"}}
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    for resource in (resources("S3::Bucket") | resources("DynamoDB::Table")).values():
        assert resource["DeletionPolicy"] == "RetainExceptOnCreate"
        assert resource["UpdateReplacePolicy"] == "Retain"


def test_only_the_inbox_and_old_versions_expire():
    (bucket,) = properties("S3::Bucket")
    rules = bucket["LifecycleConfiguration"]["Rules"]

    assert [rule.get("Prefix") for rule in rules if "ExpirationInDays" in rule] == ["inbox/"]


def test_every_function_fits_a_new_account_and_keeps_its_logs_for_a_limited_time():
    groups = resources("Logs::LogGroup")
    for function in properties("Lambda::Function"):
        assert "ReservedConcurrentExecutions" not in function
        group = groups.pop(function["LoggingConfig"]["LogGroup"]["Ref"])
        assert "RetentionInDays" in group["Properties"]


@pytest.mark.parametrize(
    ("parameters", "sizes"),
    [
        ({}, [1024, 3008, 3008, 1769]),
        ({"MaxMemoryMB": 512}, [512] * 4),
        ({"MaxMemoryMB": 1024}, [1024] * 4),
    ],
)
def test_one_parameter_caps_every_functions_memory(parameters, sizes):
    with deployed(**parameters) as stack:
        assert list(map(stack.memory, FUNCTIONS)) == sizes


def test_the_large_files_that_need_no_token_have_a_low_rate_of_their_own():
    (stage,), (api,) = properties("ApiGatewayV2::Stage"), properties("ApiGatewayV2::Api")
    rates = {route: each["ThrottlingRateLimit"] for route, each in stage["RouteSettings"].items()}

    assert rates == {"GET /assets/{file+}": 1, "GET /openapi.json": 1}
    assert set(api["Body"]["paths"]) == {"$default", "/assets/{file+}", "/openapi.json"}


def test_every_asynchronous_call_has_a_failure_destination():
    (rule,), (schedule,) = properties("Events::Rule"), properties("Scheduler::Schedule")
    (invocation,) = properties("Lambda::EventInvokeConfig")
    queue = {"Fn::GetAtt": ["FailureQueue", "Arn"]}

    assert [target["DeadLetterConfig"]["Arn"] for target in rule["Targets"]] == [queue]
    assert schedule["Target"]["DeadLetterConfig"]["Arn"] == queue
    assert invocation["DestinationConfig"]["OnFailure"]["Destination"] == queue


def locked(group):
    """The pins that a dependency group comes to on Lambda."""
    lock = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))
    packages = {
        (each["name"], v): each for each in lock["package"] for v in (None, each["version"])
    }
    on_lambda = {"python_full_version": "3.13.0", "python_version": "3.13", "sys_platform": "linux"}
    wanted, pins = list(packages["canary", None]["dev-dependencies"][group]), set()
    while wanted:
        asked = wanted.pop()
        if "marker" not in asked or Marker(asked["marker"]).evaluate(on_lambda):
            package = packages[asked["name"], asked.get("version")]
            pins.add(f"{package['name']}=={package['version']}")
            wanted += package.get("dependencies", [])
            wanted += [
                d for e in asked.get("extra", []) for d in package["optional-dependencies"][e]
            ]
    return pins


def test_the_layers_pin_what_the_lock_file_does():
    files = (ROOT / "layers" / name / "requirements.txt" for name in ("core", "models"))
    core, models = (set(file.read_text(encoding="utf-8").splitlines()[1:]) for file in files)

    assert core == locked("layer"), "Run `make requirements`."
    assert models == locked("models") - core, "Run `make requirements`."


def test_only_the_functions_that_call_a_model_carry_its_library():
    layers = {name: f["Properties"]["Layers"] for name, f in resources("Lambda::Function").items()}

    assert {name for name in layers if len(layers[name]) > 1} == {
        "BacktestFunction",
        "RefreshFunction",
    }


def test_the_layer_keeps_the_sdk_of_every_service_that_a_role_may_call(roles):
    makefile = (ROOT / "layers/core/Makefile").read_text(encoding="utf-8")
    kept = re.search(r"AWS_SERVICES := (.*)", makefile)[1].replace("-runtime", "").split()
    granted = {action.partition(":")[0] for role in roles.values() for action in role.actions}

    # Lambda itself writes to the failure queue.
    assert granted - set(kept) == {"sqs"}
