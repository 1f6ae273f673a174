// What the owner keeps doing, and what the account paid and earned. It describes, and never grades.

import { card, h, note, sentence } from "../../parts/dom.js";
import { capital, reasonText } from "../../parts/words.js";
import { habitsCard } from "./habits.js";
import { paymentsCard } from "./payments.js";
import { tripsCard } from "./trips.js";
import { writtenCard } from "./written.js";

export function habitsSection(edge) {
  const { habits, sentences } = edge.review;
  if (!habits) return card("Habits", note(`${capital(reasonText("not_in_snapshot"))}.`));
  return h(
    "div.stack.loose",
    sentences.lacking_closes && h("p.notice", sentence(sentences.lacking_closes)),
    habitsCard(edge),
    tripsCard(edge),
    writtenCard(edge),
    paymentsCard(edge),
  );
}
