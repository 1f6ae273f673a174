"""What one statement file lacks. Nothing is stored."""

from typing import BinaryIO

from canary.common.files.text import encoding_note
from canary.edge.jobs.imports.uploads import read_uploads
from canary.edge.model.evidence import Evidence
from canary.edge.model.reporting import FileCheck, StatementCheck
from canary.edge.review.coverage.requirements import missing_requirements
from canary.edge.review.ledger.post import post
from canary.edge.review.period import Period
from canary.edge.statements.activity.guide import FLEX_ADDS, WHOLE
from canary.edge.statements.flex import guide
from canary.edge.statements.flex.manifest import VERSION
from canary.edge.store.accounts import masked


def check_file(
    name: str, stream: BinaryIO, date_format: str | None = None, encoding: str | None = None
) -> FileCheck:
    uploads = read_uploads(name, stream, date_format, encoding)
    statements = [
        _check(number, evidence)
        for upload in uploads
        for number, evidence in upload.reading.accounts.items()
    ]
    keys = list(dict.fromkeys(key for each in statements for key in each.missing_requirements))
    return FileCheck(
        complete=not keys and not any(each.discrepancies for each in statements),
        manifest_version=VERSION,
        missing_requirements=keys,
        missing=list(map(guide.requirement, keys)),
        statements=statements,
        action=" ".join(dict.fromkeys(filter(None, map(_action, statements)))) or None,
        warnings=[note for u in uploads for note in encoding_note(u.name, u.reading.encoding)],
    )


def _action(check: StatementCheck) -> str | None:
    if check.source == "activity_csv":
        return WHOLE if check.missing or check.discrepancies else FLEX_ADDS
    return guide.TICK if check.missing else None


def _check(number: str, evidence: Evidence) -> StatementCheck:
    statements = evidence.statements
    first, last = min(each.first for each in statements), max(each.last for each in statements)
    keys = missing_requirements(post(evidence, None), Period(first, last))
    present = {section for each in statements for section in each.present}
    observed = {section for each in statements for section in each.observed}
    is_flex = statements[0].source == "flex"
    return StatementCheck(
        account=masked(number),
        first=first,
        last=last,
        present_sections=sorted(present),
        unproved_sections=sorted(present - observed) if is_flex else [],
        missing_requirements=keys,
        missing=list(map(guide.requirement, keys)),
        optional_missing=guide.optional_missing(present) if is_flex else [],
        source=statements[0].source,
        discrepancies=[text for each in statements for text in each.discrepancies],
    )
