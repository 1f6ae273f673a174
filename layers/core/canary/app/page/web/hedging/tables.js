// Tables that lose no column on a phone, and pages that the address remembers.

import { pager } from "../parts/controls.js";
import { h, slot } from "../parts/dom.js";
import { table } from "../parts/table.js";
import { keepInAddress, route } from "../route.js";

/** The columns that a phone has no room for are written in a line under each row. */
export function phoneTable(label, columns, rows, options) {
  const element = table(label, columns, rows, options);
  const hidden = columns.filter(({ kind }) => kind.includes(".wide"));
  const pair = (row) => (column) => h("span.pair", column.head, " ", column.cell(row));
  if (hidden.length)
    element.querySelectorAll("tbody > tr").forEach((line, at) => {
      const rest = h("td", { colspan: columns.length }, hidden.map(pair(rows[at])));
      line.after(h("tr.detail.rest", rest));
    });
  return element;
}

/**
 * `page(offset, limit)` gives `{ rows, total }`, and `draw(rows)` shows them. The offset is kept in
 * the address under `key`, so that the way back from a row leads to its page.
 */
export function keptPages(key, size, page, draw) {
  const place = slot();
  const moves = pager(size, (offset) => {
    keepInAddress({ [key]: offset || null }, { replace: true });
    show();
  });
  async function rowsAt(offset) {
    const { rows, total } = await page(offset, size);
    if (offset && offset >= total) return rowsAt(0);
    moves.update(offset, total);
    return draw(rows);
  }
  function show(load = place.load) {
    const pages = Math.floor(Number(route()[key]) / size);
    load(() => rowsAt(pages > 0 && pages < 1e6 ? pages * size : 0));
  }
  show();
  return { element: h("div.stack", place.element, moves.element), refresh: () => show(place.refresh) };
}
