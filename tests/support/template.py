"""template.yaml as CloudFormation sees it, after the SAM transform.

`python -m tests.support.template` prints that form. Some faults, such as a circular dependency,
show only in it.
"""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def written():
    from samtranslator.yaml_helper import yaml_parse

    return yaml_parse((ROOT / "template.yaml").read_text(encoding="utf-8"))


def build_layers(folder):
    """Each layer, built as `sam build` does it, in the folder of its name. Gives those folders."""
    built = {}
    for name, resource in written()["Resources"].items():
        if resource["Type"] == "AWS::Serverless::LayerVersion":
            source, built[name] = ROOT / resource["Properties"]["ContentUri"], folder / name
            target = [f"build-{name}", f"ARTIFACTS_DIR={built[name]}"]
            built[name].mkdir()
            subprocess.run(["make", "--silent", "-C", source, *target], check=True)
    return built


def translated():
    return json.loads(_translated())


@cache
def _translated():
    from samtranslator.translator.transform import transform

    # What `sam package` does, except that nothing is uploaded.
    template = written()
    for name, resource in template["Resources"].items():
        properties = resource.get("Properties", {})
        for key in properties.keys() & {"CodeUri", "ContentUri"}:
            properties[key] = f"s3://packaged/{name}.zip"
        if path := properties.pop("DefinitionUri", None):
            properties["Definition"] = json.loads((ROOT / path).read_text(encoding="utf-8"))
    return json.dumps(transform(template, {}, None), indent=1)


if __name__ == "__main__":
    os.environ.setdefault("AWS_DEFAULT_REGION", "us-east-1")
    print(_translated())
