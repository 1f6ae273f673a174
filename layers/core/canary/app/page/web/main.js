// Draws the tab that the address names.

import { getIfAllowed } from "./api.js";
import { edgeTab } from "./edge/tab.js";
import { hedgingTab } from "./hedging/tab.js";
import { button, failure, h, slotsFilled } from "./parts/dom.js";
import { link, onRoute, route, startAt } from "./route.js";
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
const offered = saved?.tabs ?? Object.keys(TABS);
const view = document.getElementById("view");
const signOut = button("Sign out", leave, ".quiet");
let drawing = 0;
let shownPlace = null;
let shownAccount = route().account;

async function draw() {
  if (!saved) takeTokenFromAddress();
  if (!saved && !heldToken()) return askForToken();
  const asked = route();
  const tab = offered.includes(asked.tab) ? asked.tab : offered[0];
  const place = [tab, asked.backtest, asked.start, asked.run].join();
  const turn = ++drawing;
  document.title = `${TABS[tab].name} · Canary`;
  drawTabs(tab);
  view.setAttribute("aria-busy", "true");
  // One account's figures must never stand under another's name.
  view.classList.toggle("switching", asked.account !== shownAccount);
  const [content, notice] = await Promise.all([
    TABS[tab].draw(asked).catch((error) => unanswered(error, tab)),
    tab === "hedging" && storeNotice(),
  ]);
  if (notice) content.prepend(h("p.notice", notice));
  // A switch far down the page would slide away while the parts above it load.
  if (place === shownPlace) await slotsFilled();
  if (turn === drawing) show(content, place);
}

/** Such as the demo's label. The other tabs' own replies carry it. */
async function storeNotice() {
  return (await getIfAllowed("/api/reporting"))?.notice;
}

function drawTabs(current) {
  const top = Object.fromEntries(
    ["backtest", "strategy", "start", "against", "others", "run"].map((key) => [key, null]),
  );
  const tabs = (current ? offered : []).map((tab) => {
    const href = link({ ...top, tab });
    const marks = { "aria-current": tab === current && "page", "data-key": `tab-${tab}` };
    return h("a", { href, ...marks }, TABS[tab].name);
  });
  keepingFocus(() => document.getElementById("tabs").replaceChildren(...tabs));
  signOut.hidden = Boolean(saved) || !current;
}

/** A switch redraws its tab in place. Any other move starts at the top. */
function show(content, place) {
  const hasMoved = place !== shownPlace;
  const hadFocus = view.contains(document.activeElement);
  view.style.minHeight = hasMoved ? "" : `${scrollY + innerHeight - view.offsetTop}px`;
  view.classList.remove("switching");
  keepingFocus(() => view.replaceChildren(content));
  view.removeAttribute("aria-busy");
  shownAccount = route().account;
  if (hasMoved) scrollTo(0, 0);
  if (hasMoved && hadFocus) view.querySelector("h1").focus();
  shownPlace = place;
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
onRoute(draw);
draw();
