// Round trips: days held against result. A dot or a row opens into its orders.

import { card, facts, fill, h, later, note, part, sentence } from "../../parts/dom.js";
import { count, counted, gain, gainOrUnknown, number, signed } from "../../parts/figures.js";
import { scatter } from "../../parts/scatter.js";
import { column, paged, table } from "../../parts/table.js";
import { capital, rowName, symbolText } from "../../parts/words.js";
import { ROWS, ordersIn } from "./lists.js";

const MAX_DOTS = 5000;
const OUTCOMES = {
  winner: { shape: "dot", tone: "gain", name: "Winners" },
  loser: { shape: "dot", tone: "loss", name: "Losers" },
  open: { shape: "ring", tone: "ink", name: "Still open" },
};

export function tripsCard(edge) {
  const { round_trips: trips, sentences } = edge.review;
  if (!sentences.round_trips) return null;
  const picked = h("div.stack");
  // The picture and the list share one answer, which the API works out only when it is asked.
  let answer = null;
  const largest = () =>
    (answer ??= tripsAt(edge, 0, MAX_DOTS).catch((error) => {
      answer = null;
      throw error;
    }));
  const hasDots = trips.winners.count + trips.losers.count + trips.open.count > 0;
  return card(
    "Round trips",
    h("p.said-in-full", sentence(sentences.round_trips)),
    hasDots &&
      part(
        "Days held against result",
        later(async () => picture(edge, await largest(), picked), ".dots"),
        picked,
      ),
    part("The largest first", list(edge, largest)),
  );
}

function tripsAt({ ask }, offset, limit) {
  return ask("/habits", { kind: "round_trips", offset, limit });
}

function picture(edge, { rows, total_count }, picked) {
  const dots = rows.filter((row) => row.days !== null && row.result_base !== null).map(dotOf);
  if (!dots.length) return note("No result is known in the base currency.");
  const onPick = ({ trip, text }) => fill(picked, part(text, detail(edge, trip)));
  return [
    scatter({
      label: "Round trips, as days held against result",
      dots,
      key: Object.values(OUTCOMES),
      guides: medians(edge.review.round_trips),
      hint: "Pick one for its orders. Dashed lines are medians.",
      height: 280,
      onPick,
    }),
    total_count > dots.length &&
      note(
        `${count(dots.length)} of ${count(total_count)} are drawn: `,
        total_count > MAX_DOTS ? "the largest." : "those with a known result.",
      ),
  ];
}

function medians({ winners, losers }) {
  const guide = ({ median_days: days }, { tone }) => days !== null && { days, tone };
  return [guide(winners, OUTCOMES.winner), guide(losers, OUTCOMES.loser)].filter(Boolean);
}

function dotOf(trip) {
  const { symbol, days, result_base: value, outcome } = trip;
  const text = `${symbolText(symbol)} ${signed(value)} in ${counted(days, "day")}`;
  return { ...OUTCOMES[outcome], days, value, text, trip };
}

function list(edge, largest) {
  const columns = [
    column("Symbol", rowName, ".wrap"),
    column("Opened", (row) => row.opened_on ?? h("span.faint", "unknown"), ".wide"),
    column("Closed", (row) => row.closed_on ?? h("span.faint", "still open")),
    column("Adds", (row) => count(row.add_count), ".num.wide"),
    column("Worst on the way", (row) => gain(row.worst_base), ".num.wide"),
    column("Best on the way", (row) => gain(row.best_base), ".num.wide"),
    column("Days", (row) => count(row.days), ".num"),
    column("Result", (row) => gainOrUnknown(row.result_base), ".num"),
  ];
  const open = (row) => detail(edge, row);
  async function page(offset, limit) {
    const isAtHand = offset < MAX_DOTS;
    const { rows, total_count } = await (isAtHand ? largest() : tripsAt(edge, offset, limit));
    return { rows: isAtHand ? rows.slice(offset, offset + limit) : rows, total: total_count };
  }
  return paged(ROWS, page, (rows) => table("Round trips", columns, rows, { open }), "round trips");
}

function detail(edge, trip) {
  const { requested_from, as_of } = edge.review;
  const days = { date_start: trip.opened_on ?? requested_from, date_end: trip.closed_on ?? as_of };
  const onTheWay = (value) => (value === null ? h("span.faint", "no closes") : gain(value));
  return [
    h(
      "div.columns",
      facts(
        ["Opened", trip.opened_on ?? "before the statements, or elsewhere"],
        ["Direction", capital(trip.direction)],
        ["Largest position", number(trip.largest_quantity)],
      ),
      facts(
        ["Adds", count(trip.add_count)],
        trip.opened_on && ["Worst on the way", onTheWay(trip.worst_base)],
        trip.opened_on && ["Best on the way", onTheWay(trip.best_base)],
      ),
    ),
    trip.is_assigned && note("An option began or ended it. The premium is not in this result."),
    ordersIn(edge, trip, { ...days, stocks_only: true }),
  ];
}
