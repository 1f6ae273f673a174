import { h, prose } from "./parts/dom.js";
import { offerToken } from "./token.js";

/** The form is drawn again after a wrong token, and must not undo this. */
let remembers = true;

export function signInForm(refusal, onToken) {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const remember = h("input", { type: "checkbox", checked: remembers });

  function submit(event) {
    event.preventDefault();
    remembers = remember.checked;
    offerToken(token.value.trim(), { remember: remembers });
    onToken();
  }

  return h(
    "form.card.alone",
    { onsubmit: submit },
    h("h1", { tabindex: -1 }, "Sign in"),
    h("p.note", prose("`canary serve` prints a token. `canary token` issues one for a stack.")),
    refusal && h("p.notice.problem", { role: "alert" }, prose(refusal)),
    h("label.field", "Token", token),
    h("label.check", remember, "Remember on this device"),
    h("button.primary", { type: "submit" }, "Sign in"),
  );
}
