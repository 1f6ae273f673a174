"""The manifest in the Client Portal's words: what to tick, and what ticking it unlocks."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from canary.edge.model.reporting import DEPOSITS, Requirement, SectionGuide
from canary.edge.statements.flex.manifest import BY_KEY, SECTIONS, Section

LEVEL = "levelOfDetail"
WHERE = "Performance & Reports > Flex Queries"
TICK = (
    f"In the Client Portal, edit the query under {WHERE}, and add what is missing. So that one "
    "visit is enough, choose Select All in every section but Account Information, tick every type "
    "of Cash Transactions, and leave Exclude prior report date off."
)
QUERY_STEPS = (
    f"In the Client Portal, open {WHERE} and add an Activity Flex Query.",
    "Set Format to XML and Period to Last 365 Calendar Days. Leave the date and time formats as "
    "they are, and set Include Currency Rates to Yes.",
    "Add the sections below. In each, set the options shown and choose Select All for the fields.",
)

_NAMED = 4
_OPTIONS = {
    "equity": ("leave Exclude prior report date off",),
    "cash_transactions": ("tick every type, Deposits/Withdrawals among them",),
    "nav_changes": ("choose Mark-to-Market",),
    "cash_balances": ("tick Base Currency Summary and Currency Breakout",),
    "account_information": ("tick only the fields Currency and Model",),
}


def requirement(key: str) -> Requirement:
    section_key, _, attribute = key.partition(".")
    section = BY_KEY[section_key]
    label, needed_for = None, section.needed_for
    if attribute == LEVEL:
        label = f"{(section.level or section.row).title()} (level of detail)"
    if key == DEPOSITS:
        label = "Deposits/Withdrawals (an option at the top of the section)"
    for field in section.fields:
        if field.attribute == attribute:
            label, needed_for = field.label, field.needed_for
    options = [] if attribute else options_of(section)
    return Requirement(
        key=key, section=section.label, field=label, unlocks=needed_for, options=options
    )


def optional_missing(present: Collection[str]) -> list[Requirement]:
    return [requirement(s.key) for s in SECTIONS if not s.required and s.key not in present]


def options_of(section: Section) -> list[str]:
    """The choices at the top of a section's form, which Select All does not touch."""
    level = [f"choose {section.level.title()}"] if section.level else []
    return [*level, *_OPTIONS.get(section.key, ())]


def named(missing: Requirement) -> str:
    return f"{missing.section} > {missing.field}" if missing.field else missing.section


def explained(missing: Requirement) -> str:
    options = f" ({'; '.join(missing.options)})" if missing.options else ""
    return f"{named(missing)}{options}: unlocks {missing.unlocks}"


def what_to_tick(keys: Sequence[str]) -> str:
    shown = keys if len(keys) <= _NAMED else keys[: _NAMED - 1]
    names = [named(requirement(key)) for key in shown]
    if more := len(keys) - len(shown):
        names.append(f"and {more} more that `canary reporting status` names")
    return f"In your Flex query, tick: {'; '.join(names)}."


def section_guides() -> list[SectionGuide]:
    return [_guide(section) for section in SECTIONS]


def reference_page() -> str:
    """docs/flex-fields.md, which `make reference` writes."""
    lines = [
        "# Flex field reference",
        "",
        "Generated from the field manifest by `make reference`. Ticking **Select All** in each",
        "section is simplest: Canary ignores what it does not use. A file that lacks a field is",
        "still kept, and `canary reporting check FILE` names what it lacks. The labels have not",
        "been checked against a live Client Portal, and may differ a little. Required fields are",
        "**bold**, and each is followed by its attribute in the XML.",
    ]
    for section in SECTIONS:
        options = f" Options: {'; '.join(chosen)}." if (chosen := options_of(section)) else ""
        lines += [
            "",
            f"## {section.label}",
            "",
            f"{'Required' if section.required else 'Optional'}. `{section.container}` in the XML."
            f"{options} Unlocks {section.needed_for}.",
            "",
        ]
        by_use = defaultdict(list)
        for field in section.fields:
            label = f"**{field.label}**" if field.required else field.label
            names = "/".join(f"`{name}`" for name in (field.attribute, *field.spellings))
            instead = " with ".join(f"`{name}`" for name in field.instead)
            by_use[field.needed_for].append(f"{label} {names}" + f" (or {instead})" * bool(instead))
        lines += [f"- For {use}: {', '.join(fields)}" for use, fields in by_use.items()]
    return "\n".join(lines) + "\n"


def _guide(section: Section) -> SectionGuide:
    return SectionGuide(
        key=section.key,
        label=section.label,
        container=section.container,
        level_of_detail=section.level and section.level.title(),
        required=section.required,
        fields=[
            field.attribute for field in section.fields if field.required or not section.required
        ],
        options=options_of(section),
        labels=[field.label + "*" * field.required for field in section.fields],
    )
