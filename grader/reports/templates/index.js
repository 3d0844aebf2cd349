// Sorts and searches the class table. A "short" table shows 100 rows, which keeps a large class quick.
const table = document.querySelector("#class table");
const search = document.querySelector("#class input");
const showAll = document.querySelector("#all");
const headings = [...table.tHead.rows[0].cells];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const TEXT_COLUMNS = table.querySelectorAll("th[data-text]").length;

// The browser keeps this with the page's place in its history, so Back and Reload find the table as it was.
const view = { query: "", column: null, sign: 1, all: false, top: 0, ...history.state };
const remember = () => history.replaceState(view, "");

// Accents, case and punctuation are dropped, so that o'brien finds O’Brien.
const wordsOf = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, "").match(/\S+/g) ?? [];

const students = [...table.tBodies[0].rows].map((row) => {
  const [name, ...labels] = [...row.cells].slice(0, TEXT_COLUMNS).map((cell) => cell.textContent);
  return { row, name: wordsOf(name).join(" "), labels: wordsOf(labels.join(" ")) };
});

// Most of a class shares a status, so the first letters of a name, as in Al or Gra, must not match one.
const fits = (label, word) => (word.length > 4 ? label.startsWith(word) : label === word);
const matches = (student, word) => student.name.includes(word) || student.labels.some((label) => fits(label, word));

function sorted(found) {
  const { column, sign } = view;
  if (column === null) return found;
  for (const student of found) student.key = student.row.cells[column].textContent;
  // Students with no mark come last in either direction.
  const byMark = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
  return found.sort((a, b) => (column < TEXT_COLUMNS ? sign * byName(a.key, b.key) : byMark(a.key, b.key)));
}

function show() {
  const wanted = wordsOf(view.query);
  const found = sorted(students.filter((student) => wanted.every((word) => matches(student, word))));
  const body = document.createElement("tbody");
  for (const { row } of found) body.append(row);
  table.tBodies[0].replaceWith(body);
  table.classList.toggle("short", !view.all);
  headings.forEach((heading, column) => {
    heading.ariaSort = column !== view.column ? null : view.sign > 0 ? "ascending" : "descending";
  });
  const shown = view.all ? found.length : Math.min(found.length, 100);
  showAll.hidden = shown === found.length;
  document.querySelector("#class output").value =
    `Showing ${shown} of ${found.length}` + (found.length === students.length ? "" : " found");
}

function change(changes) {
  Object.assign(view, changes);
  remember();
  show();
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => change({ column, sign: column === view.column ? -view.sign : 1 })),
);
search.addEventListener("input", () => change({ query: search.value }));
showAll.addEventListener("click", () => {
  change({ all: true });
  table.parentElement.focus({ preventScroll: true });
});
table.addEventListener("click", () => {
  view.top = table.parentElement.scrollTop;
  remember();
});
addEventListener("hashchange", remember); // a link within the page starts a new place in the history

if (view.column >= headings.length) view.column = null; // the class was graded again, with fewer problems
search.value = view.query;
show();
table.parentElement.scrollTop = view.top;
