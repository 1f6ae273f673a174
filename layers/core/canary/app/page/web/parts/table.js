import { keepPlace, keptPlace } from "../place.js";
import { pager } from "./controls.js";
import { h, later, slot } from "./dom.js";

/**
 * A column is `{ head, cell(row), kind, sort }`. Its `kind` is a list of classes: `.num` aligns
 * figures, `.wrap` lets text break, and `.wide` leaves the column out on a phone.
 * With `open(row)`, each row opens into what that gives, which may be a promise.
 */
export function table(label, columns, rows, { open, sorting, footer } = {}) {
  const heads = columns.map((column) => heading(column, sorting));
  const body = rows.map((row, at) => {
    const line = plainRow(columns, row);
    return open ? opening(line, `${label} ${at}`, async () => open(row)) : line;
  });
  const grid = h(
    "table",
    { "aria-label": label },
    h("thead", h("tr", heads)),
    h("tbody", body),
    footer &&
      h(
        "tfoot",
        h(
          "tr",
          columns.map((each) => h(`td${each.kind}`, footer(each))),
        ),
      ),
  );
  return scroller(grid);
}

export const column = (head, cell, kind = "", sort = null) => ({ head, cell, kind, sort });

/**
 * `page(offset, limit)` gives `{ rows, total }`, and `draw(rows)` shows them. With a `name`, it
 * stays on the page where it was left.
 */
export function paged(size, page, draw, name) {
  const place = slot();
  const moves = pager(size, (offset) => {
    if (name) keepPlace(name, offset);
    show(offset);
  });
  async function rowsAt(offset) {
    const { rows, total } = await page(offset, size);
    if (offset && offset >= total) return rowsAt(0);
    moves.update(offset, total);
    return draw(rows);
  }
  const show = (offset) => place.load(() => rowsAt(offset));
  show((name && keptPlace(name)) || 0);
  return h("div.stack", place.element, moves.element);
}

/** Pages of rows that are all at hand. A row or two too many do not make a second page. */
export function inPages(size, rows, draw) {
  if (rows.length <= size + 2) return draw(rows);
  const page = async (offset) => ({ rows: rows.slice(offset, offset + size), total: rows.length });
  return paged(size, page, draw);
}

/** A figure with a smaller line beneath it. */
export function twoLines(first, second) {
  return [first, h("small.under", second)];
}

function heading({ head, kind, sort }, sorting) {
  if (!sort || !sorting) return h(`th${kind}`, { scope: "col" }, head);
  const order = sorting.by === sort && (sorting.descending ? "descending" : "ascending");
  const control = { type: "button", onclick: () => sorting.onSort(sort), "data-sort": sort };
  return h(`th${kind}`, { scope: "col", "aria-sort": order }, h("button.sort", control, head));
}

function plainRow(columns, row) {
  return h(
    "tr",
    columns.map(({ cell, kind }) => h(`td${kind}`, cell(row))),
  );
}

/** The line, with what it opens into if it was left open. */
function opening(line, place, produce) {
  const [first, second] = line.cells;
  const name = [place, first.textContent, second?.textContent].join(" ");
  const toggle = h("button.opener", { type: "button" }, [...first.childNodes]);
  let detail = keptPlace(name) ? detailRow(line, produce) : null;
  toggle.setAttribute("aria-expanded", Boolean(detail));
  first.append(toggle);
  line.classList.add("opens");
  line.addEventListener("click", (event) => {
    const isSelecting = !toggle.contains(event.target) && !getSelection().isCollapsed;
    if (isSelecting) return;
    detail?.remove();
    detail = detail ? null : detailRow(line, produce);
    if (detail) line.after(detail);
    toggle.setAttribute("aria-expanded", Boolean(detail));
    keepPlace(name, Boolean(detail));
  });
  return [line, detail];
}

function detailRow(line, produce) {
  return h("tr.detail", h("td", { colspan: line.cells.length }, later(produce)));
}

/** A table that is wider than its place scrolls, and then takes the focus so that keys can. */
function scroller(grid) {
  const element = h("div.scroller", grid);
  new ResizeObserver(() => {
    if (element.scrollWidth > element.clientWidth) element.tabIndex = 0;
    else element.removeAttribute("tabindex");
  }).observe(element);
  return element;
}
