import { card, h, note } from "../parts/dom.js";
import { dayOf, fixed, gain, gainPercent } from "../parts/figures.js";
import { column, table } from "../parts/table.js";
import { accountTag, decisionText, sessions, symbolName, symbolText } from "../parts/words.js";

/** The columns that name a decision, wherever one is listed. */
export function decisionColumns({ tag }) {
  const name = (row) => [
    symbolName(row.symbol),
    tag(row.change_id ?? row.id),
    accountTag(row),
    h("small.under.phone", decisionText(row)),
  ];
  return [
    column("Date", (row) => dayOf(row.executed_at), "", "time"),
    column("Symbol", name, ".wrap", "symbol"),
    column("Decision", decisionText, ".wide", "action"),
  ];
}

export function findingsCard(edge) {
  const { findings, horizon_sessions, method } = edge.review;
  const after = `after ${sessions(horizon_sessions)}`;
  if (!findings.length) return card("Findings", note(`None ${after}. ${whyNone(edge.review)}`));
  const columns = [
    ...decisionColumns(edge),
    column("Notional", (row) => fixed(row.decision_notional_base), ".num.wide"),
    column("Of notional", (row) => gainPercent(row.decision_impact_pct), ".num.wide"),
    column("Impact", (row) => gain(row.decision_impact_base), ".num"),
  ];
  return card(
    "Findings",
    note(
      `Price impact ${after}, against leaving the position as it was. ${method.finding_ranking}`,
    ),
    table("Findings", columns, findings, { open: (row) => edge.calculationOf(row.change_id) }),
    findings.map(({ symbol, remark }) => remark && note(`${symbolText(symbol)}: ${remark}`)),
  );
}

function whyNone({ account, attribution, horizon_selection, method }) {
  if (!horizon_selection.scored_changes) return "No decision is scored at this horizon.";
  if (attribution.rebuilt)
    return "A finding is sized against the broker’s own opening equity, and not a rebuilt one.";
  if (!account) return "A finding is sized against opening equity, which is unknown.";
  return method.materiality_gate;
}
