// Sorts and filters the index. Only a page of rows is in the document at once, which keeps it quick.
const PAGE = 300;
const body = document.querySelector("#results tbody");
const [filter, verdict, shown, more] = ["filter", "verdict", "shown", "more"].map((id) => document.getElementById(id));
const rows = [...body.rows].map((element) => ({
  element,
  text: [...element.cells].slice(0, -1).map((cell) => cell.textContent).join(" ").toLowerCase(),
}));
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
let limit = PAGE;

function show() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const matching = rows.filter(
    (row) => (!verdict.value || row.element.dataset.verdict === verdict.value) && words.every((word) => row.text.includes(word)),
  );
  const page = matching.slice(0, limit).map((row) => row.element);
  page.forEach((element, k) => { element.hidden = false; element.className = k % 2 ? "even" : ""; });
  body.replaceChildren(...page);
  shown.textContent = `${page.length} of ${matching.length} shown`;
  more.hidden = matching.length <= limit;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  for (const row of rows) {
    const cell = row.element.cells[heading.cellIndex];
    row.key = "value" in cell.dataset ? parseFloat(cell.dataset.value) : cell.textContent;
  }
  // Rows without a value go last either way.
  rows.sort((a, b) => (typeof a.key === "string" ? sign * byText(a.key, b.key) : isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || 0));
  show();
}

for (const button of document.querySelectorAll("#results th button")) button.onclick = () => sortBy(button.parentElement);
filter.oninput = verdict.onchange = () => { limit = PAGE; show(); };
more.onclick = () => { limit += 3 * PAGE; show(); };
show();
