import boto3
import pytest
from moto import mock_aws

from canary.common.errors import BadInput
from canary.common.store.aws import ParameterSecrets
from canary.common.store.secrets import LocalSecrets


def test_a_local_secret_is_readable_only_by_its_owner(tmp_path):
    secrets = LocalSecrets(tmp_path / "secrets")
    assert secrets.get("flex/token") is None
    secrets.put("flex/token", "123")
    file = tmp_path / "secrets" / "flex.token"
    assert (secrets.get("flex/token"), file.stat().st_mode & 0o777) == ("123", 0o600)

    file.chmod(0o644)
    with pytest.raises(BadInput, match="chmod 600"):
        secrets.get("flex/token")


def test_the_environment_wins_over_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY_FLEX_TOKEN", "456")
    secrets = LocalSecrets(tmp_path / "secrets")
    secrets.put("flex/token", "123")
    assert secrets.get("flex/token") == "456"


@mock_aws
def test_a_stack_keeps_its_secrets_encrypted_under_its_own_name():
    ssm = boto3.client("ssm")
    secrets = ParameterSecrets(ssm, "mine")
    assert secrets.get("flex/token") is None
    secrets.put("flex/token", "123")
    assert secrets.get("flex/token") == "123"
    assert ssm.get_parameter(Name="/canary/mine/flex/token")["Parameter"]["Type"] == "SecureString"
