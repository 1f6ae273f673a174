// Every figure on the page comes through `get`: from the API, or from the saved file.

import { queryOf } from "./route.js";
import { saved, savedAnswer } from "./saved.js";
import { heldToken, tokenAccepted, tokenRefused } from "./token.js";

const PATIENCE_MS = 60_000;

export function get(path, query = {}) {
  return saved ? savedAnswer(path, query) : fetched(path, queryOf(query));
}

/** For what a tab can do without: null, and still signed in, if the token may not read it. */
export function getIfAllowed(path) {
  return saved ? null : fetched(path, "", () => new Error()).catch(() => null);
}

async function fetched(path, query, refused = signingOut) {
  const token = heldToken();
  if (!/^[ -~]+$/.test(token ?? "")) {
    throw refused(token, "That is not a token. Paste it again, with nothing around it.");
  }
  const response = await fetch(query ? `${path}?${query}` : path, {
    headers: { Authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Error(
      "Canary did not answer. Check the connection, or that `canary serve` is running.",
    );
  });
  const body = await response.json().catch(() => null);
  const isRefused = [401, 403].includes(response.status);
  if (!isRefused && response.status < 500) tokenAccepted(token);
  if (response.ok && body) return body;
  const message = body?.message ?? `The reply cannot be read (status ${response.status}).`;
  if (isRefused) throw refused(token, message);
  throw Object.assign(new Error(message), { status: response.status, code: body?.code });
}

function signingOut(token, message) {
  // A late refusal of an earlier token must not sign out the present one.
  if (token === heldToken()) {
    tokenRefused(token);
    dispatchEvent(new CustomEvent("canary:refused", { detail: message }));
  }
  return new Error(message);
}
