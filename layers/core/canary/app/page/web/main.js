// Draws the tab that the address names.

import { get, getIfAllowed } from "./api.js";
import { edgeTab } from "./edge/tab.js";
import { hedgingTab } from "./hedging/tab.js";
import { button, failure, h, slotsFilled } from "./parts/dom.js";
import { keepScroll, keptPlace, scrollBack, watchScroll } from "./place.js";
import {
  PERIOD,
  keepInAddress,
  link,
  onRoute,
  only,
  queryOf,
  route,
  startAt,
  without,
} from "./route.js";
import { saved } from "./saved.js";
import { setupTab } from "./setup.js";
import { signInForm } from "./sign-in.js";
import { themeButton } from "./theme.js";
import { heldToken, onSignOutElsewhere, signOutEverywhere, takeTokenFromAddress } from "./token.js";

const TABS = {
  edge: { name: "Edge", draw: edgeTab },
  hedging: { name: "Hedging", draw: hedgingTab },
  setup: { name: "Setup", draw: setupTab },
};
const OF_HEDGING = ["backtest", "strategy", "against", "others", "run"];
const ACCOUNT_KEY = /^account_[0-9a-f]{16}$/;
const offered = saved?.tabs ?? Object.keys(TABS);
const view = document.getElementById("view");
const signOut = button("Sign out", leave, ".quiet");
let drawing = 0;
let shownPlace = null;
let shownSubject = subjectOf(route());

async function draw() {
  if (!saved) takeTokenFromAddress();
  if (!saved && !heldToken()) return askForToken();
  const turn = ++drawing;
  view.setAttribute("aria-busy", "true");
  // Figures must never stand under the name of another account or period. Only `show` ends this,
  // since after Back the menus still name what was chosen in between.
  if (subjectOf(route()) !== shownSubject) view.classList.add("switching");
  const unresolved = await replaceAccountNumber(turn).catch((error) => error);
  if (turn !== drawing) return;

  const asked = route();
  const tab = offered.includes(asked.tab) ? asked.tab : offered[0];
  const place = [tab, subjectOf(asked), asked.backtest, asked.start, asked.run].join();
  const scroll = tab !== "hedging" && keptPlace("scroll");
  document.title = `${TABS[tab].name} · Canary`;
  drawTabs(unresolved ? null : tab);
  const drawn = unresolved ? Promise.reject(unresolved) : TABS[tab].draw(asked);
  const [content, notice] = await Promise.all([
    drawn.catch((error) => unanswered(error, tab)),
    tab === "hedging" && storeNotice(),
  ]);
  if (notice) content.prepend(h("p.notice", notice));
  // A place far down the page would slide away while the parts above it load.
  if (place === shownPlace || scroll) await slotsFilled();
  if (turn === drawing) show(content, place, scroll);
}

/** Whose figures an address names, and of which days. */
function subjectOf(asked) {
  const names = asked.tab === "hedging" ? [] : ["account", "currency", ...PERIOD];
  return queryOf(only(names, asked));
}

/** An account's number may be typed into the address. It leaves at once, and reaches no link. */
async function replaceAccountNumber(turn) {
  const { account = "" } = route();
  if (!/\d{4}/.test(account) || ACCOUNT_KEY.test(account)) return;
  const { account_key } = saved ? {} : await get("/api/edge", { account });
  if (turn === drawing) keepInAddress({ account: account_key ?? "unknown" }, { replace: true });
}

/** Such as the demo's label. The other tabs' own replies carry it. */
async function storeNotice() {
  return (await getIfAllowed("/api/reporting"))?.notice;
}

function drawTabs(current) {
  const tabs = (current ? offered : []).map((tab) => {
    // To Hedging, `start` is a backtest's window and not a period's first day.
    const days = [tab, current].includes("hedging") ? ["start", "end"] : [];
    const href = link({ ...without([...OF_HEDGING, ...days]), tab });
    const marks = { "aria-current": tab === current && "page", "data-key": `tab-${tab}` };
    return h("a", { href, ...marks }, TABS[tab].name);
  });
  keepingFocus(() => document.getElementById("tabs").replaceChildren(...tabs));
  signOut.hidden = Boolean(saved) || !current;
}

/** A switch redraws its tab in place. Any other move starts at the top, or where it was left. */
function show(content, place, scroll) {
  const hasMoved = place !== shownPlace;
  const hadFocus = view.contains(document.activeElement);
  view.style.minHeight = hasMoved ? "" : `${scrollY + innerHeight - view.offsetTop}px`;
  view.classList.remove("switching");
  keepingFocus(() => view.replaceChildren(content));
  view.removeAttribute("aria-busy");
  if (hasMoved) scrollTo(0, 0);
  if (hasMoved && hadFocus && !view.contains(document.activeElement))
    view.querySelector("h1").focus();
  if (scroll) scrollBack(scroll);
  keepScroll();
  [shownPlace, shownSubject] = [place, subjectOf(route())];
}

function keepingFocus(redraw) {
  const key = document.activeElement?.dataset.key;
  const before = document.activeElement?.getBoundingClientRect().top;
  redraw();
  const control = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  control.focus({ preventScroll: true });
  scrollBy(0, control.getBoundingClientRect().top - before);
}

function unanswered(error, tab) {
  return h(
    "section.card.alone",
    h("h1", { tabindex: -1 }, "This view did not load"),
    failure(error, draw),
    h("p", h("a", { href: `#tab=${tab}` }, `Back to the start of ${TABS[tab].name}`)),
  );
}

function leave() {
  signOutEverywhere();
  askForToken();
}

function askForToken(refusal) {
  drawing++;
  document.title = "Sign in · Canary";
  drawTabs(null);
  show(signInForm(refusal, draw), "sign-in");
  view.querySelector("input").focus();
}

document.getElementById("tools").append(themeButton(), signOut);
addEventListener("canary:refused", (event) => (heldToken() ? draw() : askForToken(event.detail)));
if (saved) startAt(saved.route);
else onSignOutElsewhere(askForToken);
view.replaceChildren(h("p.loading", "Loading…"));
watchScroll();
onRoute(draw);
draw();
