// How far a backtest has come, why windows failed, and what would finish it.

import { get } from "../api.js";
import { fill, h, prose } from "../parts/dom.js";
import { count, counted } from "../parts/figures.js";
import { link } from "../route.js";
import { saved } from "../saved.js";

const POLL_MS = 3000;

export const isRunning = ({ progress }) => Boolean(progress) && !progress.stopped && !saved;
export const mayChange = ({ status }) => status !== "completed" && !saved;

export function statusText({ status, progress }) {
  if (!progress) return status;
  const done = `${count(progress.completed + progress.failed)} of ${count(progress.total)}`;
  return `${progress.stopped ? "stopped at" : "running,"} ${done}`;
}

/** Calls `again` after a pause, unless the element has left the page by then. */
export function soon(element, again) {
  setTimeout(() => element.isConnected && again(), POLL_MS);
}

export function statusNotice(report, path) {
  if (report.status === "completed") return null;
  const notice = h("div");
  const state = (now) => [now.status, now.progress?.stopped].join();

  // It is asked again in every unfinished state, as it may be resumed or deleted elsewhere.
  function follow(now) {
    if (!now || state(now) !== state(report)) return dispatchEvent(new Event("hashchange"));
    if (isRunning(now)) fill(notice, running(now.progress));
    const unanswered = (error) => (error.status === 404 ? null : now);
    if (mayChange(now)) soon(notice, async () => follow(await get(path).catch(unanswered)));
  }

  fill(notice, report.progress ? stopped(report) : failures(report));
  if (isRunning(report)) notice.setAttribute("role", "status");
  follow(report);
  return notice;
}

function running(progress) {
  const { completed, failed, total } = progress;
  return h(
    "div.notice.waiting.stack",
    h("p", h("b", "Running. "), done(progress), " The results appear here when it ends."),
    h("progress", { max: total, value: completed + failed, "aria-label": "Runs done" }),
  );
}

function done({ completed, failed, total }) {
  const failing = failed ? `, and ${count(failed)} failed` : "";
  return `${count(completed)} of ${counted(total, "run")} completed${failing}.`;
}

function stopped({ progress, resume_command }) {
  const state = progress.stopped
    ? "It has stopped: whatever ran it gives no sign of life. "
    : "It was still running when this file was saved. ";
  return h("p.notice.caution", h("b", state), done(progress), " ", advice(resume_command));
}

function failures({ failures: causes, resume_command }) {
  const cause = ({ failure, strategy, start }) =>
    h(
      "li",
      prose(failure.message),
      " ",
      h("a", { href: link({ strategy, start }) }, `Open ${strategy} from ${start}`),
    );
  return h(
    "div.notice.caution.stack",
    h("b", "Some windows did not complete."),
    causes.length > 0 && h("ul", causes.map(cause)),
    h("p", advice(resume_command)),
  );
}

function advice(command) {
  return command
    ? prose(`\`${command}\` goes on with it.`)
    : "A resume would keep the data that they lack. Load the prices, and start a new backtest.";
}
