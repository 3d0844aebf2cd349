// Sorts and searches the class table. A "short" table shows 100 rows, which keeps a large class quick.
const table = document.querySelector("#class table");
const search = document.querySelector("#class input");
const showAll = document.querySelector("#all");
const headings = [...table.tHead.rows[0].cells];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const TEXT_COLUMNS = table.querySelectorAll("th[data-text]").length;

const students = [...table.tBodies[0].rows].map((row) => ({
  row,
  words: plain([...row.cells].slice(0, TEXT_COLUMNS).map((cell) => cell.textContent).join(" ")),
}));

function show() {
  const wanted = plain(search.value).split(/\s+/);
  const found = students.filter(({ words }) => wanted.every((word) => words.includes(word)));
  const body = document.createElement("tbody");
  for (const { row } of found) body.append(row);
  table.tBodies[0].replaceWith(body);
  count(found.length);
}

function count(found) {
  const shown = table.classList.contains("short") ? Math.min(found, 100) : found;
  showAll.hidden = shown === found;
  document.querySelector("#class output").value =
    found === students.length ? `Showing ${shown} of ${found}` : `Showing ${shown} of ${found} found`;
}

function sort(heading, column) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  for (const student of students) student.key = student.row.cells[column].textContent;
  // Students with no mark come last in either direction.
  const byMark = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
  students.sort((a, b) => (column < TEXT_COLUMNS ? sign * byName(a.key, b.key) : byMark(a.key, b.key)));
  show();
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sort(heading, column)));
search.addEventListener("input", show);
showAll.addEventListener("click", () => {
  table.classList.remove("short");
  show();
  table.parentElement.focus({ preventScroll: true });
});
count(students.length);
